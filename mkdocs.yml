site_name: bootstrap
theme:
  name: readthedocs
  highlightjs: false
extra_css: [tables.css]
hooks: [docs/build_reference.py]
exclude_docs: |
  *.py
  __pycache__/
markdown_extensions: [tables, pymdownx.highlight, pymdownx.superfences]
validation:
  links:
    anchors: warn
nav:
  - index.md
  - Use:
      - tutorial.md
      - cli.md
      - python.md
      - inputs.md
      - raw-text.md
      - review.md
      - reports.md
      - service.md
      - store.md
      - scaling.md
  - Extend:
      - plugins.md
      - hooks.md
      - snorkel.md
      - language-models.md
  - Understand:
      - method.md
      - label-model.md
      - benchmarks.md
      - limits.md
      - architecture.md
  - Reference:
      - Settings: reference/settings.md
      - Commands: reference/commands.md
      - Python: reference/python.md
