"""English for the names in a script."""

import re
from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _pairs(text: str) -> dict[str, str]:
    return {short: full.replace("_", " ") for short, full in re.findall(r"(\w+):(\w+)", text)}


ABBREVIATIONS = _pairs(
    "max:maximum min:minimum qty:quantity amt:amount avg:average inv:inventory req:requirement "
    "avail:available pct:percentage hrs:hours len:length diff:difference init:initial "
    "dist:distance prod:production"
)
# Only words that a modeller means as verbs: `stock`, `start` and `order` stay nouns.
PARTICIPLES = _pairs(
    "accept:accepted activate:activated allocate:allocated assign:assigned bake:baked "
    "blend:blended book:booked borrow:borrowed brew:brewed build:built buy:bought carry:carried "
    "choose:chosen close:closed commit:committed cover:covered cut:cut deliver:delivered "
    "drive:driven eat:eaten put:put "
    "employ:employed fire:fired fly:flown fund:funded generate:generated grow:grown haul:hauled "
    "hire:hired hold:held include:included install:installed invest:invested keep:kept "
    "lease:leased lend:lent locate:located make:made move:moved open:open opened:opened "
    "operate:operated pack:packed pick:picked place:placed produce:produced rent:rented run:run "
    "select:selected sell:sold send:sent serve:served ship:shipped sow:sown spend:spent "
    "take:taken teach:taught travel:travelled use:used visit:visited work:worked"
)
# Verbs said of whoever does them: "the nurse works", "the depot serves the store".
ACTIVE = _words("work serve cover visit teach")
STATES = _words("on off active idle running busy late open online available")
EVENTS = _words("setup startup start changeover shutdown order assignment trip stop purchase")
PEOPLE = _words(
    "agent cleaner doctor driver employee guard junior member nurse officer operator person pilot "
    "senior staff student teacher technician volunteer waiter worker"
)
DOERS = PEOPLE | _words(
    "bus centre center crew depot facility factory hub line machine plant server site station "
    "supplier team truck van vehicle warehouse"
)
TIMES = _pairs(
    "day:on night:on shift:on date:on week:in weekend:on month:in quarter:in year:in period:in "
    "hour:in slot:in season:in stage:in step:in block:in interval:in time:at"
)
PREPOSITIONS = _words("at by for from in of on over per to up with within before after")
ADJECTIVES = _words("available left spare short idle late unmet needed required allowed wanted")
_NOT_NOUNS = _words("latest earliest current due when most least")
# Tables whose two keys have no direction.
MUTUAL = _words("cov covariance corr correlation rho sigma conflict similarity synergy q")
_IRREGULAR_PLURALS = _pairs(
    "person:people child:children man:men woman:women foot:feet loaf:loaves shelf:shelves "
    "bus:buses index:indices vertex:vertices staff:staff aircraft:aircraft species:species "
    "brownie:brownies calorie:calories cookie:cookies movie:movies smoothie:smoothies calf:calves "
    "half:halves knife:knives scarf:scarves cargo:cargoes mango:mangoes potato:potatoes "
    "tomato:tomatoes cpu:cpus gpu:gpus menu:menus sku:skus ski:skis taxi:taxis tranche:tranches"
)
_IRREGULAR_SINGULARS = {many: one for one, many in _IRREGULAR_PLURALS.items()}
_SYMBOLIC = re.compile(
    r"[^\W\d]\d*(_?[a-z\d]{1,2}(?<=[\dijk]))?|_?[a-z]_\w|[a-z](min|max)|mu|rho|tau|phi|sigma|alpha|beta|gamma|delta|theta"
)
_SUFFIX = re.compile(r"(?<=\w{3})(?:ation|ing|ie|ied|(?<!e)ed|(?<![su])s|e|(?<![aeou])y)$")
_WORD = re.compile(r"[A-Z]+\d*(?![^\W\d_A-Z])|[^\W_][^\W_A-Z]*")


def words_of(name: str) -> list[str]:
    """A name's words: the same for `maxRunTime` and `max_run_time`. `EUR` keeps its capitals."""
    name = name.partition("#")[0]
    shouted = name.isupper() and (len(name) > 3 or "_" in name) and not re.search(r"\d", name)
    return [w if w.isupper() and not shouted else w.lower() for w in _WORD.findall(name)]


def is_symbolic(name: str) -> bool:
    """Whether the name is a mathematician's, such as `x2` or `mu`, and so no noun."""
    return bool(_SYMBOLIC.fullmatch(name.partition("#")[0])) or not words_of(name)


def spoken(name: str) -> str:
    """A name as plain words: "maximum quantity" for `max_qty`."""
    if is_symbolic(name):
        return name.partition("#")[0]
    words = words_of(name)
    if len(words) > 1 and words[0] in ("n", "num", "nb", "no", "number") and words[1] != "of":
        words[0] = "number of"
    return " ".join(ABBREVIATIONS.get(word, word) for word in words)


def verb_in(name: str) -> tuple[str, str] | None:
    """The verb that names a variable and what it acts on: `make_tables` gives make, tables."""
    words = [word for word in words_of(name) if word not in ("is", "has")]
    for verb, participle in PARTICIPLES.items():
        if words and words[0] in (verb, participle) and (len(words) == 1 or words[0] == verb):
            return verb, " ".join(words[1:])
        if words and words[-1] == participle:
            return verb, " ".join(words[:-1])
    return None


def noun_for(name: str, decided: bool, counted: bool) -> str:
    """A name as a noun with its article. `decided` marks a variable; `counted`, no unit."""
    words = spoken(name).removesuffix(" of")
    if is_symbolic(name):
        return words
    first, last = words.split()[0], words.split()[-1]
    if decided and first in PARTICIPLES and not PREPOSITIONS & set(words.split()):
        return f"the {words.partition(' ')[2] or 'amount'} {PARTICIPLES[first]}"
    is_participle = last in PARTICIPLES.values() or (decided and re.search("[^e]ed$", last))
    if first in PREPOSITIONS or (first == last and (is_participle or last in ADJECTIVES)):
        return f"the amount {words}"
    if last in ("at", "by", "to", "from", "for") or words in _NOT_NOUNS:
        return f"the “{words}” figure"
    if counted and words in (f"maximum {last}", f"minimum {last}") and singular(last) != last:
        return f"the {first} number of {last}"
    return f"the {words}"


def is_plural(noun: str) -> bool:
    words = re.split(r" (?:of|per|for|in|on|to) ", noun)[0].split()
    verbs = (
        at
        for at, word in enumerate(words)
        if at > 1 and (word.endswith(("ed", "ing")) or word in PARTICIPLES.values())
    )
    head = words[next(verbs, 0) - 1]
    return singular(head) != head and not is_symbolic(head)


def member_of(name: str) -> str | None:
    """The noun for one member of a set, if the set's name gives it: "site" for `sites`."""
    words = [word for word in words_of(name) if word not in ("all", "list", "set", "n", "num")]
    if not words or is_symbolic(name):
        return None
    one = singular(words[-1])
    if one == words[-1] and one not in _IRREGULAR_PLURALS and words_of(name)[-1] == one:
        return None
    return " ".join([*words[:-1], one])


def singular(word: str) -> str:
    if word in _IRREGULAR_SINGULARS:
        return _IRREGULAR_SINGULARS[word]
    for ending, replacement in (
        ("(?<=..)ies", "y"),
        ("(?<=ch|sh|ss)es|(?<=x)es", ""),
        ("(?<=.[^sui])s", ""),
    ):
        if (shortened := re.sub(f"(?:{ending})$", replacement, word)) != word:
            return shortened
    return word


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """A crude stem, the same for "loaves" and "loaf", or "opened" and "opening"."""
    word = singular(word.casefold()).removesuffix("imum")
    shorter = _SUFFIX.sub("", word)
    if word.endswith(("ing", "ed")):
        shorter = re.sub(r"([bgmnpt])\1$", r"\1", shorter)
    return re.sub(r"(?<=[al])v$", "f", shorter)


def plural(noun: str) -> str:
    start, space, word = noun.rpartition(" ")
    if word in _IRREGULAR_PLURALS:
        return start + space + _IRREGULAR_PLURALS[word]
    if re.search("[^aeiou]y$", word):
        return noun[:-1] + "ies"
    return noun + ("es" if re.search("(s|x|ch|sh)$", word) else "s")


def head_of(noun: str | None) -> str:
    """The last word of a noun phrase."""
    return noun.rpartition(" ")[2] if noun else ""
