"""From the text of an lme4 formula to its terms. formulaic parses it, and nothing is evaluated."""

import re
from functools import cache

from formulaic.errors import FormulaicError
from formulaic.parser import DefaultFormulaParser, DefaultOperatorResolver
from formulaic.parser.types import ASTNode, Factor, Operator, Token

from rhythmlab.errors import RhythmlabError
from rhythmlab.inference.mixed.formula import (
    AS_FACTOR,
    INTERCEPT,
    LOG,
    SCALE,
    Formula,
    RandomTerm,
    Term,
    Variable,
)
from rhythmlab.limits import FORMULA_CHARACTERS, FORMULA_TERMS

_EXAMPLE = "A formula looks like: group * style + (1 + style | speaker) + (1 | item)"
_BACKTICKS = "A name with spaces, signs or combining letters needs `backticks`"
_BARS = ("|", "||")
_BAR_PRECEDENCE = 50  # below that of + and -, which formulaic puts at 100
_CALL = re.compile(rf"({AS_FACTOR}|{LOG}|{SCALE})\((?:`([^`]+)`|([^\W\d][\w.]*))\)")

type _Node = ASTNode | Token


class _WithBars(DefaultOperatorResolver):
    """formulaic's operators, with lme4's bars in place of its own."""

    @property
    def operators(self) -> list[Operator]:
        usual = [operator for operator in super().operators if operator.symbol not in ("|", ".")]
        return usual + [Operator(bar, arity=2, precedence=_BAR_PRECEDENCE) for bar in _BARS]


def _symbol(node: _Node) -> str:
    """The operator at the top of the node. A name or a number has none."""
    return node.operator.symbol if isinstance(node, ASTNode) else ""


def _operands(node: _Node) -> list[_Node]:
    return list(node.args) if isinstance(node, ASTNode) else []


def _summands(node: _Node, is_added: bool = True) -> list[tuple[_Node, bool]]:
    """The parts of a sum, each with whether it is added or taken away."""
    if _symbol(node) not in ("+", "-"):
        return [(node, is_added)]
    *left, right = _operands(node)
    summands = _summands(left[0], is_added) if left else []
    return summands + _summands(right, is_added if _symbol(node) == "+" else not is_added)


def _most_terms(node: _Node) -> int:
    """How many terms the node can expand to. Fails, before any is made, if they are too many."""
    symbol, operands = _symbol(node), _operands(node)
    if symbol in _BARS:
        raise RhythmlabError("a random term must stand in brackets of its own, after a +")
    counts = [_most_terms(operand) for operand in operands]
    most = max(sum(counts), 1)
    if symbol in ("*", ":"):
        most += counts[0] * counts[1]
    elif symbol in ("^", "**"):
        if not re.fullmatch("[1-9]", str(operands[1])) or counts[0] == 1:
            raise RhythmlabError(
                "^ crosses terms, as in (a + b + c)^2. A square needs its own column"
            )
        most = counts[0] ** int(str(operands[1]))
    if most > FORMULA_TERMS:
        raise RhythmlabError(f"it may have more terms than the limit of {FORMULA_TERMS}")
    return most


def _variable(factor: Factor) -> Variable:
    if factor.eval_method is Factor.EvalMethod.LOOKUP:
        return Variable(factor.expr)
    call = _CALL.fullmatch(factor.expr)
    if not call:
        raise RhythmlabError(
            f"'{factor.expr}' is neither a column nor {AS_FACTOR}(), {LOG}() or {SCALE}() of one. "
            f"Give any other calculation a column of its own. {_BACKTICKS}"
        )
    return Variable(call[2] or call[3], call[1])


def _expanded(node: _Node) -> list[Term]:
    """The terms of one summand, such as a, b and a:b for ``a * b``."""
    if isinstance(node, Token) and node.token == "1":
        return [INTERCEPT]
    _most_terms(node)
    return [tuple(_variable(factor) for factor in term.factors) for term in node.to_terms()]


def _terms(summands: list[tuple[_Node, bool]], first: list[Term]) -> list[Term]:
    """The terms of a sum that begins with `first`, in R's order and with R's names."""
    variables: list[Variable] = []
    terms = list(first)
    for node, is_added in summands:
        for written in _expanded(node):
            variables += written
            term = tuple(sorted(written, key=variables.index))  # as they first appeared
            if is_added and term not in terms:
                terms.append(term)
            elif not is_added and term in terms:
                terms.remove(term)
    return sorted(terms, key=len)


def _random_terms(node: _Node) -> list[RandomTerm]:
    """Two bars make each effect a term of its own, and ``a/b`` after the bar means a and a:b."""
    left, right = _operands(node)
    effects = _terms(_summands(left), [INTERCEPT])
    groupings = _terms(_summands(right), [])
    if not effects or not groupings or INTERCEPT in groupings:
        raise RhythmlabError("a random term needs an effect before its bar, and a column after it")
    found = []
    for grouping in groupings:
        if _symbol(node) == "||":
            found += [RandomTerm((effect,), grouping) for effect in effects]
        else:
            found.append(RandomTerm(tuple(effects), grouping))
    return found


def _validate_delimiters(text: str) -> None:
    """Reject unbalanced parentheses, empty backticks and characters that only Python syntax uses."""
    open_positions = []
    for match in re.finditer(r"""`[^`]*`|[`()\[\]{}'"]""", text):
        token, position = match[0], match.start() + 1
        if token == "(":
            open_positions.append(position)
        elif token == ")" and open_positions:
            open_positions.pop()
        elif token in (")", "`"):
            raise RhythmlabError(f"unmatched '{token}' at position {position}")
        elif len(token) == 1:
            raise RhythmlabError(f"unexpected '{token}' at position {position}. {_BACKTICKS}")
        elif not token.strip("`").strip():
            raise RhythmlabError(f"empty backticks at position {position}")
    if open_positions:
        raise RhythmlabError(f"unmatched '(' at position {open_positions[-1]}")


def _formula(text: str) -> Formula:
    if "~" in text:
        raise RhythmlabError("give only what follows the ~. Each feature in turn stands before it")
    _validate_delimiters(text)
    parser = DefaultFormulaParser(operator_resolver=_WithBars(), include_intercept=False)
    tree = parser.get_ast(text.replace("as.factor(", f"{AS_FACTOR}("))
    if _symbol(tree) in _BARS:
        raise RhythmlabError("it needs a fixed term, and each random term in brackets of its own")
    fixed, random = [], []
    for node, is_added in _summands(tree) if tree else []:
        if _symbol(node) in _BARS and is_added:
            random += _random_terms(node)
        else:
            fixed.append((node, is_added))
    terms = _terms(fixed, [INTERCEPT])
    if INTERCEPT not in terms:
        raise RhythmlabError("the tests need the intercept, so leave out the 0 or the -1")
    if terms == [INTERCEPT]:
        raise RhythmlabError("it has no fixed term to test")
    if not random:
        raise RhythmlabError(
            "it has no random term, and so would count each row as a speaker. Add + (1 | speaker)"
        )
    return Formula(tuple(terms[1:]), tuple(dict.fromkeys(random)))


@cache
def parse(text: str) -> Formula:
    """The terms of a formula's right side. Fails with the cause if it is not understood."""
    if len(text) > FORMULA_CHARACTERS:
        raise RhythmlabError(
            f"The formula is longer than the limit of {FORMULA_CHARACTERS} characters."
        )
    try:
        return _formula(text)
    except (RhythmlabError, FormulaicError, SyntaxError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        if not isinstance(error, RhythmlabError):
            cause += f". {_BACKTICKS}"
        raise RhythmlabError(f"The formula '{text}' cannot be used: {cause}. {_EXAMPLE}") from None
