"""The English vocabulary of cause and effect, as regular expressions over lower-case words."""


def any_of(listed: str) -> str:
    """Alternatives, separated by spaces. An underscore joins the words of a phrase."""
    return "(?:" + "|".join(word.replace("_", " ") for word in listed.split()) + ")"


# Verbs that say "cause" whatever their object.
CAUSES = any_of("""
    caus(?:e|es|ed|ing) trigger(?:s|ed|ing)? induc(?:e|es|ed|ing) provok(?:e|es|ed|ing) spark(?:s|ed|ing)?
    precipitat(?:e|es|ed|ing) elicit(?:s|ed|ing)? evok(?:e|es|ed|ing) engender(?:s|ed|ing)? occasioned
    instigat(?:e|es|ed|ing) incit(?:e|es|ed|ing) unleash(?:es|ed|ing)? inflict(?:s|ed|ing)?
    wreak(?:s|ed|ing)? prompt(?:s|ed|ing) ignit(?:e|es|ed|ing) spawn(?:s|ed|ing)? arous(?:e|es|ed|ing)
    (?:lead|leads|led|leading)(?:_\\w+ly)?_to result(?:s|ed|ing)?(?:_\\w+ly)?_in culminat(?:e|es|ed|ing)_in
    (?:give|gives|gave|given|giving)_rise_to (?:bring|brings|brought|bringing)_(?:about|on)
    (?:set|sets|setting|touch|touches|touched)_off contribut(?:e|es|ed|ing)_to stir(?:s|red|ring)?_up
    responsible_for to_blame_for blamed_for
""")
CAUSED = any_of("""
    caused triggered induced provoked sparked(?:_off)? precipitated elicited evoked engendered occasioned
    instigated incited unleashed inflicted wreaked prompted ignited spawned aroused brought_(?:about|on)
    (?:set|touched)_off stirred_up
""")

# Verbs that are causal when an event or a state comes of them, and not when a thing is manufactured.
YIELDS = any_of("""
    produc(?:e|es|ed|ing) generat(?:e|es|ed|ing) creat(?:e|es|ed|ing) emit(?:s|ted|ting)? mak(?:e|es|ing) made
    radiat(?:e|es|ed|ing) (?:give|gives|gave|giving)_off bring(?:s|ing)? brought fuel(?:s|l?ed|l?ing)?
    breed(?:s|ing)? bred start(?:s|ed)? stimulat(?:e|es|ed|ing) inspir(?:e|es|ed|ing) releas(?:e|es|ed|ing)
    worsen(?:s|ed|ing)? aggravat(?:e|es|ed|ing) exacerbat(?:e|es|ed|ing) promot(?:e|es|ed|ing) leaves left
""")
YIELDED = any_of("""
    produced generated created emitted radiated given_off made brought fuell?ed driven started stimulated
    inspired released worsened aggravated exacerbated left(?:_behind)?
""")

# The effect comes first.
BECAUSE = any_of("""
    due_to owing_to because_of on_account_of thanks_to secondary_to attribut(?:ed|able)_to blamed_on
    (?:result(?:s|ed|ing)?|stem(?:s|med|ming)?|aris(?:e|es|en|ing)|arose|ensu(?:e|es|ed|ing))(?:_\\w+ly)?_from
    (?:aris(?:e|es|en|ing)|arose)_out_of
""")
# These say only where or when, unless what they tell of is an effect.
SOURCE = any_of("from after following in_the_wake_of in_the_aftermath_of")

CAUSE_NOUN = any_of("causes? triggers? reasons? culprits? drivers causative_agents? risk_factors?")
EFFECT_NOUN = any_of("""
    results? consequences? outcomes? (?:side|after)_?effects? effects? complications? by_?products? symptoms?
""")

EFFECTS = any_of("""
    \\w*aches? \\w+(?:itis|osis|emia|algia|pathy|rrho?ea|toxicity) pains? sore(?:s|ness)? discomfort
    fevers? nausea vomiting dizziness fatigue tiredness exhaustion weakness cramps? spasms? seizures?
    swelling inflammation irritation itch(?:ing)? rash(?:es)? bleeding bruis(?:es?|ing) burns? blisters?
    scars? wounds? injur(?:y|ies) fractures? trauma infections? diseases? illness(?:es)? sickness cancers?
    allerg(?:y|ies) cough(?:s|ing)? migraines? insomnia hangovers? poisoning deaths? casualties fatalities
    stress anxiety depression fear panic anger rage grief sorrow sadness shame guilt frustration distress
    suffering misery shock joy happiness pleasure satisfaction delight relief excitement laughter tears
    confusion chaos outrage controversy unrest riots? tensions? conflicts? crisis poverty famine hunger
    damages? harm destruction devastation havoc loss(?:es)? delays? disruptions? failures? outages?
    shortages? problems? troubles? errors? accidents? erosion corrosion pollution contamination
    fires? blazes? explosions? flood(?:s|ing)? tsunamis? landslides? smoke fumes vapou?rs? steam emissions?
    heat warmth light glow glare radiation rays energy electricity current voltage signals? waves?
    noises? sounds? vibrations? smells? odou?rs? stench scents? aromas? pressure friction forces?
    profits? income revenues? growth
""")

# Each line is some causes, and what any of them is commonly known to bring about.
KNOWN = (
    (
        "(?:earth)?quakes? tremors?",
        "tsunamis? landslides? aftershocks? damage destruction devastation deaths?",
    ),
    ("storms? hurricanes? typhoons? cyclones? tornado(?:es)?", "flood(?:s|ing)? damage destruction outages?"),
    ("rains? rainfall downpours? monsoons?", "flood(?:s|ing)? (?:land|mud)slides? erosion"),
    ("floods? flooding tsunamis? fires? wars?", "damage destruction devastation deaths?"),
    ("droughts?", "famines? hunger shortages? wildfires?"),
    ("snow ice fog strikes? roadworks", "delays? cancellations? closures? disruptions?"),
    ("lightning arson sparks?", "fires? blazes? wildfires?"),
    ("fires? blazes? combustion burning", "smoke heat fumes soot"),
    ("bombs? explosions? blasts?", "damage destruction injur(?:y|ies) deaths? craters?"),
    ("accidents? crash(?:es)? collisions?", "injur(?:y|ies) deaths? damage delays? fatalities"),
    ("virus(?:es)? bacteri(?:a|um) germs? parasites? pathogens?", "infections? diseases? illness(?:es)? flu"),
    ("infections? flu influenza malaria", "fevers? inflammation sepsis deaths?"),
    ("smoking tobacco cigarettes? asbestos radiation", "cancers? emphysema diseases? deaths?"),
    ("alcohol drinking", "hangovers? cirrhosis intoxication"),
    ("stress anxiety caffeine", "insomnia headaches? ulcers?"),
    ("injur(?:y|ies) wounds? surgery arthritis", "pain swelling bleeding scars?"),
    ("pollen allergens?", "allerg(?:y|ies) sneezing asthma"),
    ("poisons? overdoses? starvation cancer", "deaths?"),
    ("overeating inactivity", "obesity"),
    ("recessions? layoffs", "unemployment poverty"),
    ("emissions deforestation", "warming pollution erosion"),
    ("moisture humidity damp", "mou?ld rust corrosion"),
    ("friction", "heat wear"),
    ("sun sunlight", "sunburn heat warmth"),
)

DENIAL = any_of("not never no neither nor cannot without hardly unlikely fail(?:s|ed)?_to \\w+n't")
AGAINST = any_of("""
    despite in_spite_of regardless_of unrelated_to independent_of rather_than instead_of
    prevent(?:s|ed|ing)? cur(?:es|ed|ing) treats reliev(?:e|es|ed|ing) protect(?:s|ed|ing)?_(?:against|from)
""")
PLACE = any_of(
    "in into inside within on onto at near beside under over behind across through to towards? about"
)
NEW_CLAUSE = any_of("""
    but while whereas although though when whenever where if unless until since so however because then ;
    he she we they i you said says
""")
PREPOSITION = any_of(
    "in into on at by from for with to after before during through under over against as than"
)
DETERMINER = any_of("a an the this that these those his her its their my our your some")
