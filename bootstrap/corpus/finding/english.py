"""The English word lists behind the plain finders and the cleaning of line breaks."""


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


TITLES = _words("""
    actor actress attorney author capt captain ceo chairman chancellor chief clerk coach col congressman
    dame detective director dr founder gen gov governor historian journalist judge lady lord lt mayor
    minister miss mr mrs ms officer pastor premier president prof professor rep rev secretary sen senator
    sgt singer sir spokesman star
""")
"""Words before a name that are no part of it."""

BEFORE_PERSON = _words("""
    aunt boyfriend brother colleague cousin daughter dr father friend girlfriend husband miss mother mr mrs ms
    prof sir sister son uncle wife
""")
"""A name that comes straight after one of these is a person's."""

CALENDAR = _words("""
    april aug august dec december feb february friday jan january july june march may monday nov november
    oct october saturday sep sept september sunday thursday today tomorrow tuesday wednesday yesterday
""")

PARTICLES = _words("""
    & - al bin da de del della der di du la le of van von
""")
"""Lowercase words inside a name."""

BEFORE_OF = _words("""
    academy archbishop association bank board church city college council court department duchess duke earl
    house institute isle king kingdom ministry museum office prince princess queen republic school society
    states university
""")
"""After these, "of" goes on with the name. After others it starts a new one, as in "Ann of Leeds"."""

VERBS = _words("""
    add affect allow appear ask become begin believe belong bring build buy carry cause change come consist
    contain continue create cure cut damage decrease depend describe destroy develop drive eat emit end
    ensure explain fall feel fill find follow force generate get give go grow happen hear help hit hold
    improve include increase induce inhibit involve keep kill know lead leave let like live look lose lower
    make manufacture mean meet need occur offer own pay prevent produce provide provoke put raise reach
    receive reduce release relieve remain require result run say see seem sell send set show spark spread
    stand start stem stop suffer suggest take tell think treat trigger try turn use want work worsen write
""")

OTHER_VERB_FORMS = _words("""
    began bought brought built came drove due fell felt found gave given got grew held kept knew known led
    left lost met paid ran said sat saw seen sent shown sold stood taken thought told took went written
    wrote
""")

OPENERS = _words("""
    A An He In It Our She The There These They This We
""")
"""Capitalised, these start a sentence and not a name."""

COMPOUND_ENDINGS = _words("""
    associated based born containing dependent driven free induced known like mediated old owned related
    resistant specific term treated year
""")
"""After a hyphen, these keep it."""
