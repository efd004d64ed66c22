"""The words with which people say what happens and what should.

These only put possible readings in order. Running the example decides: see `reproduction.readings`.
"""

import re


def _any_of(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


EXCEPTION = re.compile(
    r"\b(?:[A-Z]\w{0,60}(?:Error|Exception|NotFound|DoesNotExist|Exceeded)|Invalid[A-Z]\w{1,60}|StopIteration)\b"
)

# What happens.
HANGS = _any_of(
    r"hang(s|ing)?|hung|forever|(?<!pip )(?<!pip3 )freez\w+|(infinite|endless)(ly)? loop\w*"
    r"|loops? (endlessly|indefinitely)|100 ?% cpu|spins|stuck|deadlock\w*"
    r"|(never|does ?n[o']t) (returns?|finish(es)?|terminates?|ends?|stops?|comes back)"
)
FAILS = _any_of(
    r"crash\w*|rais(e|es|ed|ing)|throw(s|n|ing)?|threw|fail\w*|errors?|exceptions?|traceback|blows? up|dies"
    r"|breaks|chokes"
)
HAPPENS = _any_of(
    r"returns|returned|gives|gave|prints|printed|yields|produces|outputs|shows|raises|throws|gets?|is|are"
    r"|was|comes|becomes|says|reports|results|evaluates|equals|renders|fails|crashes"
    r"|why does|(?:result|output)(?=:)"
)
DOES = _any_of(
    r"returns|returned|gives|gave|prints|printed|yields|produces|outputs|shows|gets?|got|comes|becomes"
    r"|actual(?:ly)?|observed|(?:result|output) (?:is|was)"
)
NOW = _any_of(r"at the moment|at present|right now|as it stands|currently|today")
EARLIER = _any_of(r"versions?|releases?|old(?:er)?|earlier|before|until|previous|in (?:Python |v)?\d")
WRONG = _any_of(
    r"wrong\w*|incorrect\w*|inaccurate|invalid|bugs?|buggy|broken|off|unexpected\w*|strange|odd|weird|bad"
    r"|regress\w*|inconsistent\w*|should|ought|expect\w*|instead|fail\w*|but|not|\w+n't|miss\w+|los[et]s?"
)
REQUEST = re.compile(  # at the start of a title
    r"(?i)\W*(add|allow|support|provide|implement|feature|enh|proposal|rfc|deprecate|docs?)\b"
)
SEVERAL_WRONG = _any_of(r"(?:both|all|these|neither)\b[^.\n]{0,40}\b(?:wrong|incorrect|off|broken|bad)")
ALSO = _any_of(r"also|too|as well|same|similar\w*|likewise|both|ditto|affected")

# What turns a sentence from one mood to the other.
WANTS = _any_of(
    r"should(?:n't)?|ought|must(?:n't)?|ha(?:s|ve) to|needs? to|supposed to|meant to|desired|previously"
    r"|(?<!\bas )expect(?:s|ed|ing|ation)?|want(?:s|ed)?|'d (?:like|prefer)|used to|hop(?:ed|ing) for"
    r"|have thought|(?<=I )need|please (?:make|let|return|raise)"
    r"|(?:could|can) (?:it|this|we)(?= (?:just )?(?:return|raise|give))"
    r"|would (?:be|make|like|prefer|give|return|print|yield|produce|have)"
    r"|according to|(?:per|by) the (?:spec|docs|RFC)"
    r"|(?:correct|right|proper)(?: \w+)? (?:is|are|being)|correct(?: \w+)?(?=:)|(?<=is )(?:the )?correct"
    r"|(?:docs?|docstring|documentation|readme|spec)(?: \w+)? (?:says?|promises?|shows?|states?|gives?)"
)
TURNS = _any_of(
    r"but|however|whereas|got|actual(?:ly)?|currently|instead(?! of)|now|today|yet|observed|received|while"
    r"|because|since|which|although|though|(?<=I )get|(?<=we )get|(?<=, )as|(?<=, )like"
)
RATHER_THAN = _any_of(r"instead of|rather than|in place of|as opposed to")
NEGATES = re.compile(r"\b(?:not|never|no|without|nor)\b|n't\b", re.IGNORECASE)
DOUBTS = re.compile(  # stands before a word of wanting
    r"(?i)(?:\bnot|n't|\bnever) "
    r"(?:really |(?:think|believe)(?: \S+){1,3} |what (?:I|we)(?:'d| was| would)? )?$"
)
CONDITION = _any_of(r"(?<!nice )(?<!good )(?<!great )(?<!better )if|when|whenever|unless|once|regardless")
HEDGES = _any_of(r"something like|something along|for example|for instance|e\.g|maybe|perhaps|either")

# What is wanted, where no value says it.
RAISES = _any_of(
    r"raise[sd]?|throw[sn]?|fail(?:ing)?|crash(?:ing)?|blow up|reject(?:ed)?|refused?|complain|hang"
    r"|(?<=without )(?:raising|throwing)"
    r"|(?:(?<=an )|(?<=no )|(?<=any )|(?<=without )|(?<=should )|(?<=not )|(?<=clear ))(?:error|exception)s?"
)
CARRIES_ON = _any_of(
    r"works?|succeeds?|pass(?:es)?|carry on|continue|no-?op|do nothing|ignored?|accept(?:ed)?|valid(?:ate)?"
    r"|allowed|get past|go through|terminate|finish|skip(?:ped)?|compile|handled?|parsed?|fine|load|match"
)
SAME = _any_of(r"the same(?! (?:type|kind|error|exception))|identical|equivalent|agree|unchanged|untouched")
CHANGES = _any_of(r"chang(?:e|ed)|modif(?:y|ied)|mutated?|affect(?:ed)?|touch(?:ed)?|matter|differ")
LIKE = _any_of(r"as well|too|also|same (?:type|kind)")
INCLUDES = _any_of(
    r"contains?|includes?|mentions?|appear|show up|such as|also (?:return|give|print|show|list)"
)
ABOUT_THE_RESULT = _any_of(r"it|this|that|I|results?|output|answer|call|expect\w*|return\w*|prints?|gives?")
SHOWS_THE_WANTED = _any_of(
    r"doctests?|docstring|(?<!not )(?<!n't )what (?:I|we)(?:'d)? (?:expect|want)|should pass"
)

# What a heading, or the sentence before a block, says that the block is.
WANTED_LABEL = _any_of(
    r"expect\w*|should|desired|wanted|want|correct|ought|supposed|intended|would like|used to|after the fix"
    r"|instead of|rather than"
)
ACTUAL_LABEL = _any_of(
    r"actual(?:ly)?|current(?:ly)?|observed|got|(?<!to )(?<!should )get|happen(?:s|ed)|instead(?! of)|wrong"
    r"|incorrect|unexpected\w*|but"
)
OLDER_LABEL = _any_of(r"old(?:er)?|previous(?:ly)?|earlier|formerly|before (?:the )?(?:upgrad|updat)\w+")
DOCS_LABEL = _any_of(r"docs?|documentation|docstring|readme|tutorial|manual")
REMARK = _any_of(r"as expected|should|correct|used to")  # on one line of a session, not a label for all below
DENIES_LABEL = re.compile(
    r"(?i)(\bnot|n't) (what|as|be|the|expect|want|correct|supposed|intended)|n't (print|give|return)"
)
ASIDE_LABEL = _any_of(
    r"work-?around|work(?:ed|ing)? around|(?:possible|proposed|suggested|potential|my) (?:fix|patch|solution)"
    r"|culprit|monkey-?patch\w*|^\W*(?:environment|versions?)(?: information)?(?=\W*$)|pip (?:freeze|list)"
)
