"""The words and turns of phrase by which a sentence shows that it is, or is not, meant to last.

They are matched against `wording.words`, joined by spaces: lower case, with no apostrophe.
"""

import re

from cortex_engine.text import CJK


def _any_of(phrases: str) -> re.Pattern[str]:
    """Commas and line breaks separate them. Each ideograph is a word of its own."""
    spaced = re.sub(rf"(?<=[{CJK}])(?=[{CJK}])", " ", phrases.strip())
    either = re.sub(r",\s+|\n\s*", "|", spaced)
    return re.compile(rf"\b(?:{either})\b")


# Words that do one job, so that each is weighed with the evidence for all of them.
FAMILIES = {
    "onward": _any_of(r"""
        from (?:now|here|today|this point)(?: on(?:wards?)?| forward)?, (?:going|moving) forward
        henceforth, future, starting (?:today|now), as of (?:today|now), next time, for good
        forever, permanent(?:ly)?, indefinitely, for later, long term, ever again
        later (?:\w+ )?sessions?, désormais, dorénavant, à partir de maintenant, lavenir
        ab (?:sofort|jetzt|heute), k[üu]nftig, in zukunft, de ahora en adelante
        a partir de (?:ahora|hoy|agora|hoje), daqui p\w+ frente, впредь, отныне, на будущее
        с этого момента, 以后, 今后, 从现在, 今後, これから, 앞으로, 이제부터"""),
    "rule": _any_of(r"""
        rules?, policy, conventions?, habit, standing, law, norm, guideline, non negotiable
        ban(?:ned)?, no exceptions?, by default, default to, how we (?:do|work), thats the deal
        off limits, forbidden, règle, regel, regla, regra, правило, 规则, 规定, 一律, ルール, 禁止
        규칙"""),
    "always": _any_of("""
        always, never, ever, at all times, under no circumstances, toujours, jamais, immer
        nie(?:mals)?, siempre, nunca, sempre, всегда, никогда, 永远, 始终, 总是, 必ず, 絶対, 常に
        항상, 절대, 반드시"""),
    "each": _any_of(r"""
        (?:every|each|any) (?:single )?time, whenever, anytime, every
        (?:before|after|for) (?:each|any), (?:any|all|each) new
        (?:anything|everything|whatever) (?:new|else|you|we), any \w+ (?:\w+ )?(?:you|we|that)
        chaque fois, jedes mal, cada vez, toda vez, каждый раз, 每次, 毎回, 때마다"""),
    "remember": _any_of(r"""
        remember(?:ing)?, (?:keep|bear) (?:\w+ )?in mind, (?:dont|never|not) forget, memori[sz]e
        memory, make a note, (?:your|future) notes, note (?:for|down|to self), for the record
        write \w+ down, (?:save|store|keep|retain|record|log) (?:this|that), (?:hold|hang) on to
        burn \w+ in, file \w+ away, retiens, souviens toi, mémoire, noublie pas, merk\w* dir
        vergiss nicht, recuerda, acuérdate, no olvides, memoria, lembr\w+, запомни, 记住, 记一下
        覚えて, 기억"""),
    "project": _any_of(r"""
        (?:this|the whole|our) (?:repo|repository|project|codebase|code base|package|crate|monorepo)
        (?:project|repo) wide, around here, anywhere, everywhere
        we (?:only )?(?:use|do|say|write), ce (?:projet|dépôt), diesem (?:projekt|repo)
        este (?:proyecto|repo), [nd]este (?:projeto|repo), этом (?:проекте|репо\w*), 这个项目
        这个仓库, このプロジェクト, このリポジトリ, 이프로젝트"""),
    "personal": _any_of(r"""
        (?:any|every|all|whatever|whichever|other) (?:\w+ )?(?:projects?|repos?|codebases?|language)
        (?:any|every|all|all our) (?:sessions?|conversations?), for me, with me, to me, in general
        generally, global(?:ly)?, personal(?:ly)?, wherever, elsewhere, regardless, no matter
        tous mes projets, allen projekten, todos (?:mis|os meus) pro\w+, во всех проектах
        所有项目, どのプロジェクト, 모든프로젝트"""),
    "taste": _any_of(r"""
        i (?:\w+ )?(?:prefer|like|hate|dislike|love|favou?r|cant stand), id rather, annoys me
        my (?:\w+ )?(?:preference|style|taste), je préfère, lieber, bevorzuge, prefiero, prefiro
        предпочитаю
        我喜欢
        好き, 선호"""),
    "change": _any_of(r"""
        no longer, any ?more, these days, moved, switched, changed, replaced, dropp(?:ed|ing)
        correction, scrap, forget (?:what|the), (?:what )?i (?:said|told you), used to, take back
        heads up, ya no, nicht mehr, korrektur, corrección, correção, поправка
        更正, 訂正, 정정"""),
    "now": _any_of("now, instead of, update"),
    "passing": _any_of(r"""
        yet, for now, today, tonight, this (?:time|once|morning|afternoon), for the moment
        right now, temporar(?:il)?y, until, while, the rest of, for this, halfway
        (?:in|by) \w+ (?:minutes|hour)
        (?:this|that) (?:one|pr|branch|task|session|run|test|change|pass|fix|ticket|file|commit)
        this function
        (?:this|that) (?:script|answer|page|screen|modal|form|endpoint|component|refactor|migration)
        pour linstant, cette fois, erstmal, diesmal, por ahora, esta vez, por enquanto, пока, 这次
        暂时, 今回, 이번"""),
    "supposing": _any_of("""
        suppose, supposing, imagine, hypothetically, what if, if we, pretend, maybe, might, would
        thinking (?:of|about), i think"""),
    "reported": _any_of("says?, said, wrote, states?, told, saying, according to"),
    "duty": _any_of("must, has to, have to, needs? to, should, shall"),
    "ban": _any_of("dont, do not, no, stop, avoid, not"),
    "trouble": _any_of("""
        fails?, failing, broken, crash(?:es)?, bug, errors?, returns?, throws?, hangs?, stuck
        wrong, times out, warning"""),
    "clause": _any_of("is, are, was, has, uses, runs, lives, goes, go, comes?, gets?"),
    "pointing": _any_of("""
        this, that, these, those, it, here, the (?:first|second|third|last|other|same|one), your
        above, below"""),
    "lately": _any_of("""
        still, just, earlier, ago, yesterday, already, before you (?:changed|added), i meant, im
        i (?:havent|need), last (?:message|prompt)"""),
    "past": _any_of("was, were, did, didnt, had, got, thought, seen, heard, went, broke, found"),
    "software": _any_of(r"""
        the (?:\w+ )?(?:\w+ )?(?:should|must|shall|needs to|has to), (?:the|a|when|if) users?
        users? (?:can|must|should)"""),
    "workflow": _any_of("""
        commits?, committing, push(?:ing)?, prs?, pull requests?, merg(?:e|ing), rebase
        branch(?:es)?, dependenc(?:y|ies), ask me, comments, docstrings, lint(?:er)?, migrations
        tests, changelog, emojis?, replies, answers"""),
}
# Without one of these, in it or beside it, a sentence must be far likelier to be saved.
SIGNS = ("onward", "rule", "always", "each", "remember", "project", "personal", "taste", "change")
# With one of these, even a usual form is left to the weights.
DOUBTS = ("passing", "supposing", "reported", "lately", "software")

_LEAD = (
    r"(?:^|[,:;] |\b(?:and|but|also|so) )"
    r"(?:(?:ok|okay|and|also|oh|btw|but|so|please|pls|(?:can|could) you|make sure(?: to)?"
    r"|in this (?:repo|project|codebase))"
    r" (?:, )?)*"
)
_A_VERB = (
    r"(?:\w+[^p]ly )?(?!(?:mind|again|before|been|seen|got|get|seem|had|saw|heard|thought|knew"
    r"|ran|did|done|once|ever|the|a|an|on|in|at|with|when|true|false|null|zero|empty|more|good"
    r"|nice|fun|remember|know|_\w+|\w+[^e]ed|\w+[^su]s|\w{3,}ing|\w+[^p]ly)\b)\w+(?: [\w,]|$)"
)
# The usual ways of saying it.
FORMS = {
    "order": re.compile(
        rf"{_LEAD}(?:(?:you|we) (?:should |must |are to )?)?"
        rf"(?:never(?: ever)?|always|(?:dont|do not|only) ever) {_A_VERB}"
    ),
    "onward": re.compile(
        rf"{_LEAD}(?:from now on|going forward|in (?:the )?future|from here on(?: out)?)"
        r" (?!(?:, )?(?:the|it|this|when|if) )"
    ),
    "remember": re.compile(
        rf"{_LEAD}(?:remember|keep in mind|dont forget)(?: this| for \w+(?: \w+)?)? (?:that|[:,])"
        r" (?!you |this |i (?:said|asked|told)|\w+(?: \w+)? (?:we|you|i|from|where)\b)\w+ \w+ \w"
    ),
    "remember bare": re.compile(
        r"^(?:please )?remember (?!to |when |how |what |where |why |you |that |this |me )"
        r"(?:\w+ ){1,4}(?:is|are|uses|has|runs|lives|needs) \w"
    ),
    "ban": re.compile(
        r"^(?:please )?(?:dont|do not|stop) "
        r"(?!.*\b(?:the|this|that|these|those|it|any(?:thing)?|my)\b)"
        r"(?:(?:us(?:e|ing)|add(?:ing)?|put(?:ting)?|writ(?:e|ing)) \w+ "
        r"(?:, use|.*\b(?:to|in) \w+s$)"
        r"|using \w+s$|(?:\w+ )?(?:push|commit)\w* (?:\w+ )?to (?:main|master)$)"
    ),
    "taste": re.compile(
        rf"{_LEAD}i (?:(?:\w+ly |always )?(?:prefer|hate|dislike)|(?:always|never) want)"
        r" (?!(?:the (?!code|terminal)|this|that(?! you)|these|those|it|its|them|your|option"
        r"|how|what|which\w*|not|_\w+|[b-z])\b)"
        r"(?!.*\b(?:for the|on the|version|option)\b)"
    ),
    "correction": re.compile(
        r"^correction [:,] (?:we (?!were|need|should)|.*\b(?:now|no longer|any ?more|these days)\b)"
    ),
    "convention": re.compile(
        rf"{_LEAD}(?:(?:in this \w+|here) (?:, )?we (?:only )?use"
        r"|we (?:only )?use .*\b(?:here|in (?:this|these) (?:repo|project|codebase|app|docs))\b)"
    ),
}
# After such a request, "always" and "never" are most often about what is to be built.
BUILDS = re.compile(
    r"^(?:(?:ok|now|next|then|also|and|please|can you|could you|lets) (?:[,:] )?)*"
    r"(?:add|build|create|implement|write|design|make an?|set up"
    r"|(?:\w+ ){1,3}(?:need|want)s? (?:an?|to)|new (?:feature|thing|task)|ticket|feature"
    r"|spec|requirements?)\b"
)
# Whatever else it says, a sentence with one of these is not meant to last, unless it says that too.
LAPSES = re.compile(
    r"^(?:(?:ok|so|and|but|now|lets) (?:, )?)*(?:suppose|imagine|pretend|hypothetically|what if)\b"
    r"|\b(?:for now|this (?:time|once)|for the moment|right now|temporarily|(?:just|only) today"
    r"|(?:for|in|during) this (?:one|run|pass|task|pr|session|conversation|change|refactor))\b"
    r"|\byet(?: [,;!]|$)"
)
REFUSES = re.compile(
    r"(?i)\b(?:(?:don'?t|do not|no need to) (?:remember|save|store|record|memori[sz]e)"
    r" (?:any of )?(?:this|that|it)(?: *[:,.!]| (?:to|in) (?:your )?memory| but|$)|off the record)"
)
TAKES_BACK = re.compile(r"(?i)(?:just |only )?(?:kidding|joking)|jk\b|(?:no,? )?scratch that\W*$")
# What follows is text to be worked on, not the user's own word.
HANDS_OVER = re.compile(
    r"(?i)\b(?:translate|proofread|reword|rephrase)\b[^.:\n]{0,60}:\s|\b(?:text|prompt|message|copy"
    r"|label|string|banner|sentence|says|reads)(?: (?:to|is|as|should \w+))?:\s"
)
QUALIFIES = re.compile(r"(?i)(?:except|unless|but not|but only|only (?:if|when|in|for))\b")
ABOUT_THE_USER = re.compile(
    r"(?i)\b(?:(?:reply|answer|respond|talk|speak)(?: to me)? in|my name|call me)\b"
)
ASKS_POLITELY = re.compile(r"(?i).*\b(?:can|could|would|will) you\b|.*\b(?:ok|okay|yeah|please)\?$")
GIVES_A_REASON = re.compile(r"(?i)(?:it|they|otherwise|because)\b")
ASKS = re.compile(
    r"^(?:why|how|what|whats|which|who|where|is|are|does|did|do (?:you|we|i)|should"
    r"|can (?:i|we))\b|\?$"
)
FUNCTION_WORDS = frozenset(
    """^ $ ? : , ; ! a about after all always an and any are as at be before but by can do dont each
    ever every for from go goes has have here i if in is it its me must my never no not now of on
    only or our over prefer remember should so that the them then these they this to use was we when
    whenever with you your _code _quote _number""".split()  # noqa: SIM905
)

# How a statement stands to an earlier one.
REVISING = {
    "revokes": _any_of(r"""
        no longer, any ?more, scrap, scratch, forget (?:what|the|about), disregard, take back
        i (?:said|told you), correction, wrong, lifted, changed? (?:my|their|our|of) (?:mind|plan)s?
        the old, unlearn, overwrite, revers\w+, loosen\w*, relax\w*, supersed\w+, ya no, nicht mehr
        plus de, 不再"""),
    "moves": _any_of(r"""
        moved?, moving, switch\w+, migrat(?:ed|ing), renamed, replac\w+, upgrad\w+, bumped, raised
        lowered, chang(?:ed|es|ing), swapp\w+, dropp\w+, retired, gone, dead, ditch\w*, went
        back to"""),
    "now": _any_of("""
        now, these days, going forward, from here, as of, désormais, jetzt, ab sofort, ahora"""),
    "contrast": _any_of("instead, rather than, not, stop, enough with"),
    "adds": _any_of("also, too, as well, another, additionally, either, both, second"),
}
DENIES = _any_of("never, not, no, (?:do|does|ca|wo|is|are|must)nt, avoid, stop, without, nothing")
SETS_ASIDE = re.compile(
    r"(?i)\b(?:instead of|rather than|not|no more|no longer|off|dropp\w+|ditch\w+|stop(?: with)?"
    r"|from|old|about|were|was)\b((?: +[\w./'-]+){1,4})"
)
