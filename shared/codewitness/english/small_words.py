"""The words that hold a question together, or that are only courtesy."""

from __future__ import annotations

from codewitness.english.costs import RARE, TIE_BREAK
from codewitness.english.lexicon import FRAMEWORK, Entries
from codewitness.english.parser import NOISE

PROJECT_WORD = "<project>"
"""What the name of a project in hand is read as."""

_WHOLE = (
    "(repo|repository|codebase|code base|project|source tree|library|lib|crate|"
    "package|app|application|system|solution|<project>)"
)
_THE_PROJECT = (
    f"(this|the|our|my) [whole|entire|same] {_WHOLE}|{PROJECT_WORD}|(the|this|our|my) (code|source|source code)|"
    f"the {PROJECT_WORD} (repo|codebase|project|package|library|crate|source|code)|repo|project|codebase"
)

# Rows are the project's own symbols unless a question says otherwise, so to ask for those changes nothing.
_NOISE = (
    ", | ; | : | ? | ! | . | ... | - | \\( | \\) | * | \" | ' | = | `",
    "please [to]|pls|plz|kindly|thanks|thank you|thx|ty|cheers|thanks (a lot|in advance)|hey|hi|hello|yo|ok|okay|so|"
    "um|hmm",
    "(hey|hi) there|btw|by the way|sorry|well|lol|asap|for me|for us|real quick|quickly|"
    "if (you can|possible|you (do not mind|would|could|please))|(got|have) a (minute|second|sec|moment)|again",
    "actually|really|exactly|currently|ever|even|still|also|just|only|right now|now|today|at the moment|already|simply",
    "in the [class] hierarchy|specifically|precisely|at all|in total|total|altogether|overall|in all|if any|"
    "if there are any|at least once",
    "anywhere|somewhere|everywhere|anyplace|[in|around] here|out there|else|as well|too|then|anymore|any more|"
    "these days|nowadays|at present|presently",
    "itself|themselves|(by|for) (itself|themselves)|(on|of) (its|their) own|distinct|different|unique|separate|various",
    "in addition|additionally|likewise|moreover|furthermore|on top of that|besides that|simultaneously",
    "from the (environment|env)|under the (hood|covers)|behind the scenes",
    "(along|on) the way|in (its|their) implementation|enclosing|ourselves",
    f"(things|stuff|ones|those|what is) (defined|declared) in ({_THE_PROJECT})|(in|from) (our|my) own (code|codebase)",
    "individual|existing|known|actual|possible|the heck|the hell|on earth|all of them|nothing else|nothing more",
    f"(in|inside|within|across|throughout|from|of|inside of|from (within|inside)) ({_THE_PROJECT})",
    f"[(that|which) (are|is)] (defined|declared|living|located) (in|inside|within) ({_THE_PROJECT})",
    f"(that|which) (live in|lives in|belong to|belongs to|(is|are) (part of|in|from)) ({_THE_PROJECT})|"
    f"belonging to ({_THE_PROJECT})",
    f"(in|from) the rest of ({_THE_PROJECT})|(to|into) (our|our own|project|repo|first party) code",
    f"(internal|local) to ({_THE_PROJECT})|(repo|project|codebase) wide|globally|internally|locally",
    "(first|1st) party|in (repo|project|house|tree)|(project|repo) (internal|local|defined|level)|intra (project|repo)",
    f"{PROJECT_WORD} (internal|local|defined|owned)",
    f"intra package|non (external|stdlib|library)|user defined|({_THE_PROJECT}) 's [own]|our [own]|my [own]",
    f"(project|repo|our|own|first party|internal|local|in repo|{PROJECT_WORD}) [code|ones|stuff|functions|modules|"
    "files] only",
    f"(only|just) (project|repo|our|own|our own|first party|internal|local|in repo|{PROJECT_WORD}) (code|ones|stuff)",
    f"(our own|first party|in repo) ones|(staying|stay|keep it|keeping) (in|inside|within|to) ({_THE_PROJECT})",
    f"(the|those) ones (in|from|defined in) ({_THE_PROJECT})|that we (wrote|own|define|defined)|of ours",
    f"(that|which) ({_THE_PROJECT}) [itself] (defines|declares|owns|provides|contains|ships)",
)
# The grammar has a use for these. Elsewhere they may be passed over, since they neither narrow nor negate.
_LIGHT = (
    "the|any|some|there|do|does|get|gets|got|goes|going",
    "me|us|we|you|our|my|its|their|own|one|ones|stuff|thing|things|code|out|up|down|back|and|kind of",
    "defined|declared|found|located|listed|present|available|specific|particular|whole|entire|full|complete|exact",
    "[in|from|of|through|along|on|per|[further] (up|down)] [the] (hierarchy|class hierarchy|inheritance (tree|chain))",
    "(in|from|through|along|on|per|up|down|of) [the] [call] graph",
    "[in|from] [the|their|its] (body|bodies)|(in|inside|within) (it|them|themselves)|at (some|any) point|by name",
    "as in|i mean|namely|that is|in other words|basically|essentially|literally|honestly|of course|in fact|anyway",
    "i|am|it is|they|them|these|those|everything|anything|something|sort of|of any (kind|sort)|let me (know|see)",
    "alphabetically|in (any|alphabetical) order|one per line|as a (list|table)|i (think|guess)|statement|statements",
)
_OUTSIDE = (
    "(external|third party|3rd party|stdlib|std|standard library|builtin|built in|library|outside|node_modules|npm)"
)
_OUTSIDE_THINGS = "(ones|stuff|code|calls|imports|modules|packages|libraries|libs|dependencies|deps|functions|classes)"
_DEEPER = (
    "(grandchildren|grandparents|indirect|transitive|recursive|deeper|further|distant|indirectly|transitively|"
    "recursively)"
)
_STEPS = "(level|levels|hop|hops|step|steps|layer|layers|degree|degrees|generation|generations|jump|jumps|edge|edges)"
# What may come before a question and leave it as it is: requests, commands, wishes and remarks.
_LEADS = (
    "(can|could|would|will) (you|u|someone|anyone|somebody|anybody)|(can|could|may) (i|we) (see|get|have|ask)",
    "(can|could) (i|we) (list|find|know)|(would it be|is it) possible to|any chance you (can|could)|could do with",
    "(would|do) you mind (listing|showing|telling|finding|checking) [me]|mind (listing|showing|checking|telling) [me]",
    "help [me]|(tell|show|give|get|find|fetch|gimme|list|remind|bring|send|pull|grab) [me|us]|let (me|us) (see|know)",
    "(list|print|find|work|figure|point|map|spell|lay|dig) out|(look|pull|bring|dig|round) up|(track|hunt|pin) down",
    "(search|look|grep|check|hunt|scan) for|walk (me through|up|down|through)|let us (see|find|list|have|get)",
    "draw|outline|display|enumerate|print|name|identify|locate|dump|see|check|trace|grep|pinpoint|itemize|xrefs|xref",
    "provide|detect|keep|take|determine|retrieve|rank|sort|open|(task|request|search|query|lookup) :",
    "(go|jump|navigate|point) to|goto|(take|point|direct) me (to|at)",
    "(i|we) [would|will] (need|want|like|love|have) [to (know|see|find|find out|get|list|understand|check)]",
    "(need|want|wanna) [to] [know|see|find]|(i|we) (would be|am|are) (interested|curious) [in|to (know|see)]",
    "[i am|we are|i was] ((looking|searching|hunting|asking|fishing|checking) for|wondering|curious [about]|after)",
    "[i am|we are|i was] (trying to (find|see|figure out|find out)|interested in)|i wonder|out of curiosity",
    "i (forget|forgot)|(i|we) (do not|can not) (know|remember|recall|tell|find)|not sure|any idea",
    "[do you|does anyone|anyone] know|how (do|can) i (find|see|list|get)|where can i (find|see|read)",
    "[a|one] [quick] (question|q|one)|(dumb|silly|stupid|simple|another|next|last|one more) (question|one|thing)",
    "sanity check|good (morning|afternoon|evening)|excuse me|if|whether|and|but|(what|how) about",
    "[a|an|the] [full|complete|whole|entire] (list|set|listing|rundown|inventory|overview|names) of",
    "(what|which|who) (is|are|were|would be)|(is|are) there|there (is|are)|(do|does) (we|it|there) (have|exist)",
)

_CLASSES = {
    "LEAD": "|".join(_LEADS),
    "DETERMINER": "the|all|all [of] the|all of|every|every single|any|any of the|some|a|an|those|one of the|any of|"
    "all the various|other|(any|all|the|some|every) other|another|the (full|complete|whole|entire)|full|complete",
    "WHICH": "which|what|(which|what) other|whichever|whatever|(which|what) (of|among)|which (one|ones) of|what all",
    "WHO": "who|what|whom|who all|what all|everything|anything|something|anyone|anybody|everyone|everybody|someone|"
    "somebody|whatever|whoever|all|stuff",
    "SOMETHING": "everything|anything|something|anyone|anybody|everyone|someone|whatever|whoever|all|stuff",
    "NOBODY": "nothing|nobody|no one|noone|none",
    "THAT": "that|which|who",
    "BE": "is|are|be|[has|have] been|get|gets|is being|are being|is getting|are getting|getting|being|was|were",
    "KEEP": "(end|ends|wind|winds) up|keep|keeps|(is|are) (responsible for|in charge of)|responsible for",
    "AUXILIARY": "has|have|do|does|did|is|are|can|could|will|would|may|might|was|were",
    "DO": "do|does|can|could|will|would|may|might|[would|will] (need|have) to|end up|ends up|happen to|happens to|"
    "[is|are] able to",
    "NOT": "not|never|no longer|fail to|fails to",
    "HAVE": "have|has|[is|are] having|with|got|(have|has) got|carry|carries|carrying",
    "WE": "we|i|you|one|someone|anyone|they|people|it|" + _THE_PROJECT,
    "THIS_CODE": f"we|i|{_THE_PROJECT}|(the|this|our|my) (application|server|service|[rest] api|site|thing)|this",
    "IN": "in|inside|inside of|within|under|underneath|from|from (within|inside|in)|across|throughout|"
    "part of|if (i|you) (open|look (in|at|inside))|at|among|amongst",
    "OUTSIDE": "outside|outside of|from outside [of]|out of|elsewhere than [in]|beyond|external to|other than in|"
    "[from|in] (somewhere|anywhere) ((other|else) than|besides|except|but) [in]|"
    "(in|from) [a|any|some] (file|files|module|modules|places) (other than|besides|except)|"
    "(in|from) (other|another|[a] different) (file|files|module|modules|places) than",
    "BY": "by|from|in|inside|inside of|within|from (within|inside)|into|as part of",
    "LOCATED": "registered|coming|originating|defined|declared|located|living|found|contained|implemented|written|"
    "residing|sitting|kept|to be found|placed|present|housed|situated|stored|sat",
    "LIVE": "live|lives|reside|resides|sit|sits|(show|shows|turn|turns) up|exist|exists|appear|appears|occur|occurs|"
    "come|comes|happen|happens",
    "EXCEPT": "except [for]|excluding|exclude|ignoring|ignore|omitting|omit|skipping|skip|(leaving|leave) out|minus|"
    "(not|without|do not) (counting|including|count|include)|other than|apart from|aside from|besides|"
    "(filtering|filter) out|disregarding|disregard|drop|dropping|with the exception of|(leaving|setting) aside|"
    "[if] (i|we) (ignore|exclude|skip|leave out)|do not (show|list)|(i|we) do not (care about|need|want)|never mind|"
    "forget [about]|sans|excl|barring",
    "NO": "no|not|without|but not|and not|nothing|rather than",
    "INCLUDING": "including|include|includes|counting|incl|plus|along with|together with|and|with",
    "OUTSIDERS": f"{_OUTSIDE} [{_OUTSIDE_THINGS}]|externals|builtins|libraries|dependencies|deps",
    "DEEPER": f"{_DEEPER} [ones|subclasses|descendants|callers|calls|imports|ancestors|levels|children|bases]|"
    "[the] (whole|full|entire) (tree|chain|hierarchy|mro)|transitivity|recursion",
    "KIN": "[their|its] (descendants|subclasses|children|ancestors|parents)|subclasses of subclasses|sub subclasses|"
    "(bases|parents) ('s|of [the]) (bases|parents)",
    "STEPS": f"[call|inheritance|import] {_STEPS}",
    "CALL_STEPS": f"call|calls|callers|frames|function calls|caller {_STEPS}",
    "AND": "and|+|as well as|along with|together with|plus",
    "EITHER": "either|any of|one of|either of|at least one of",
    "OWN": "[their|its] own|[a] custom|their|its",
    "SUPPLY": "define|defines|defining|provide|provides|providing|implement|implements|implementing|supply|supplies|"
    "give|gives|bring|brings|write|writes|declare|declares|declaring|add|adds|roll|ship|ships|get|gets|carry|carries",
    "RANKED_BY": "by|in terms of|measured (by|in)|(sorted|ordered|ranked) by|based on|going by|according to",
    "RESTRICT": "restrict|restricted|restricting|limit|limited|limiting|scope|scoped|narrow|narrowed|filter|filtered|"
    "confine|confined|stick|sticking|keep|keeping",
    "INHERITED": "[the|any|anything|those] inherited [ones|methods|members|stuff]|inheriting (it|them|one)|"
    "(what|[the] ones|anything|those) (it|they) (inherit|inherits)|[via] inheritance|inherit (it|them|one)|"
    "[the ones|anything|those|methods] from (its|the|their) (parent|parents|base|bases|base (class|classes)|"
    "superclass)",
    "EXISTING": "[that] (is|are) there|[that] (exist|exists)|there (are|is)|[that] (do|does) (we|i) have|we have|"
    f"does ({_THE_PROJECT}|this|the (api|server|site)) have|((is|are) in|make up|has) ({_THE_PROJECT})|"
    "[that] (are|is) (defined|declared|available|present|made|listed|registered|exposed|left|supported|installed)|"
    "defined|made|left|(can|do|will|would) (you|i|we) (find|see|get|run)|you can find|"
    "[that] you (meet|encounter|come across|run into|find|see|get)|"
    "[defined|declared] in (their|its) own [class] (body|bodies)",
    "DECORATOR": "decorator|decorators|annotation|annotations|attribute|marker|attribute macro",
    "DECORATED": "(decorated|annotated|marked|tagged|wrapped|flagged|adorned|registered|labelled|labeled) "
    "[with|by|as|in|using|via]",
    "FOLDER": "folder|directory|dir|subfolder|subdirectory|subdir|tree|subtree|path|feature|app|layer|blueprint",
    "PACKAGE": "sdk|package|pkg|subpackage|sub package|namespace|library|lib|crate|"
    "(stdlib|standard [library]|builtin|built in|third party|external) (module|package)",
    "PER": "per|by|(for|in|of|from|under) (each|every)|(grouped|broken down) (by|per)",
    "ABOUT": "for|about|related to|concerning|to|configure|configures|controls|holds|sets|deal with|cover|covers",
    "HOLD": "own|owns|support|supports|list|lists|specify|specifies|expose|exposes|hold|holds|carry|carries|"
    "register|registers|add|adds|store|stores|keep|keeps|(stored|kept|saved|persisted|live|lives) in",
    "FRAMEWORK": FRAMEWORK,
    "TESTS": "[the|any|our] [unit] tests",
    "LOGIN": "[a|an|any] (auth|authentication|authorization|authorisation|login|[being] (logged|signed) in|"
    "(logging|signing) in|(logged in|signed in|authenticated) user)",
    "NEED": "need|needs|needing|require|requires|requiring|(depend|depends|depending) on",
    "INSTANCE": "object|objects|instance|instances|value|values|rows|records",
    "PREDEFINED": "external|third party|3rd party|stdlib|standard library|builtin|built in|non project",
}
_CLASSES["OMITTING"] = f"{_CLASSES['EXCEPT']}|{_CLASSES['NO']}"

SMALL_WORDS: dict[str, Entries] = {name: {pattern: True} for name, pattern in _CLASSES.items()}
SMALL_WORDS[NOISE] = {"|".join(_NOISE): TIE_BREAK, "|".join(_LIGHT): RARE}
