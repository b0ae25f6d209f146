"""Telling a tag in parentheses, such as (laughs), from words that were spoken."""

import re

_MOST_WORDS = 4
_EVENT = re.compile(
    # What a talker does besides speaking
    r"(laugh|chuckl|giggl|cough|sigh|gasp|groan|grunt|moan|sneez|sniff|sniffl|snort|snor|yawn"
    r"|breath|inhal|exhal|sob|sobb|scream|shout|yell|whisper|mumbl|mutter|murmur|stutter|stammer"
    r"|hum|humm|sing|whistl|scoff|pant|swallow|gulp|hiccup|burp|smack|paus|hesitat|speak"
    # Other sounds
    r"|applaud|clap|clapp|cheer|chatter|ring|beep|buzz|click|knock|bang|slam|slamm|thud|creak"
    r"|rustl|bark|chirp|honk|rumbl|nois|sound|footstep|siren|bell|bleep|vibrat|crash|splash"
    r"|roar|howl|growl|squeak|ticking|typing|tapping|dinging|revving|whirring)(e|e?s|ed|ing)?"
    r"|laughter|cries|crying|throat|lipsmack|hesitation|applause|music|silence|static"
    r"|door|phone|wind|thunder|gunshots?|clears|smiles|nods"
    # What the transcriber could not hear
    r"|inaudible|unintelligible|indistinct|indiscernible|unclear|crosstalk|overlap|overlapping"
    r"|foreign|blank_audio|unk|sil|x{2,}"
    # The commonest tags in German, French, Spanish, Portuguese, Italian, Dutch and Russian
    r"|lacht|lachen|gelächter|husten|hustet|seufzt|applaus|beifall|musik|unverständlich"
    r"|rires?|toux|soupirs?|applaudissements|musique|bruits?"
    r"|risas?|ríe|tos|suspiros?|aplausos|música|ruido|ininteligible|risos|ruído|inaudível"
    r"|risat[ae]|ride|applausi|musica|gelach|muziek|onverstaanbaar"
    r"|смех|смеётся|смеется|кашель|аплодисменты|музыка|неразборчиво"
    # and in Chinese, Japanese and Korean
    r"|笑[い声聲]?|掌[声聲]|拍手|音[乐樂楽]|웃음|박수|음악"
)
# Tags are written like telegrams, so these words show a sentence: "(the music teacher)".
_OF_SENTENCES = re.compile(
    r"an?|the|my|your|his|her|its|our|their|i|you|he|she|it|we|they|that|which|who|is|was|of|or|not"
    r"|der|die|das|eine?|l[ae]s?|une?|el|los|una|il|een"
)


def without_tags(text: str) -> str:
    """The text without its tags, and without the parentheses around what was spoken."""
    return re.sub(r"\(([^()]*)\)", _spoken, text).replace("(", " ").replace(")", " ")


def _spoken(match: re.Match[str]) -> str:
    inside, before = match[1], match.string[max(0, match.start() - 1)]
    if before.isalpha() and re.fullmatch(r"e?s|\d", inside):
        return ""  # "friend(s)", or a dictionary's second pronunciation: "read(2)"
    words = re.findall(r"\w+", inside.casefold())
    is_terse = len(words) <= _MOST_WORDS and not any(map(_OF_SENTENCES.fullmatch, words))
    return " " if is_terse and any(map(_EVENT.fullmatch, words)) else f" {inside} "
