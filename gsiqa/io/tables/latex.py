"""Any text as LaTeX that compiles, with no package and in any engine."""

import unicodedata

_GREEK = (
    "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi "
    "ρrho ςvarsigma σsigma τtau υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi "
    "ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega"
)
_SIGNS = "↑uparrow ↓downarrow →rightarrow ←leftarrow ×times ±pm ≤leq ≥geq ≈approx ∞infty ·cdot"
_REPLACED = frozendict(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*`"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"−": "$-$", "–": "--", "—": "---", "†": r"$^\dagger$", "‡": r"$^\ddagger$"}
    | {each[0]: f"$\\{each[1:]}$" for each in f"{_GREEK} {_SIGNS}".split()}
)
_IN_EVERY_FONT = "ßæÆøØœŒłŁı°§©®‘’“”…"
_ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"


def escaped(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    return "".join(map(_character, text.replace("--", "-\0-"))).replace("\0", "{}")


def _character(sign: str) -> str:
    if sign in _REPLACED:
        return _REPLACED[sign]
    marks = unicodedata.normalize("NFD", sign)[1:]
    is_accented = sign < "\u0180" and marks and marks[0] in _ACCENTS
    if " " <= sign <= "~" or sign in f"\0{_IN_EVERY_FONT}" or is_accented:
        return sign
    # pdfLaTeX stops at a letter that its fonts lack, so there it is shown by its code.
    shown = sign if sign.isprintable() else ""
    return shown and rf"{{\ifdefined\Umathchar {shown}\else[U+{ord(sign):04X}]\fi}}"
