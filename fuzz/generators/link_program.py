"""C and C++ programs of several files. Each test is an ordinary one with a statement of some family in it."""

from collections.abc import Callable
from random import Random

from ..parts import part
from . import c_program, link_calls, link_stack, link_symbols
from .c_memory import MemoryStatements
from .link_test import HOME, UNITS, LinkTest, in_unit

Family = Callable[[LinkTest], str]  # adds what it needs to the test, and gives the statement

TESTS, FAMILIES_IN_A_PROGRAM = 12, 3


def memory(test: LinkTest) -> str:
    return test.rng.choice(test.body.kinds)()


FAMILIES: list[Family] = [
    memory, memory, memory, memory, link_symbols.aliases, link_symbols.overrides, link_symbols.constructors,
    link_calls.lent_pointers, link_calls.table_recursion, link_calls.described_allocator, link_calls.shared_arithmetic,
    link_stack.tail_calls, link_stack.accumulators, link_stack.buffer_beside_cycle, link_stack.heap_in_recursion]
CXX_FAMILIES: list[Family] = [link_symbols.replaced_operators, link_calls.typed_handlers] * 2


def test(rng: Random, n: int, is_cxx: bool, family: Family) -> str:
    statics, scope = c_program.statics(rng, n)
    body = MemoryStatements(rng, scope, is_cxx, [], None)
    body.budget = rng.choice([0, 0, 3, 6])
    made = LinkTest(body)
    function = c_program.test_function(n, c_program.function(body, lambda: family(made)))
    return f"\n// {family.__name__}\n{made.text}{in_unit(HOME, statics + function)}".replace("@", str(n))


def program(rng: Random, is_cxx: bool) -> str:
    # With few families, a program that clang fails on costs little, and one fault does not hide the others.
    families = rng.sample(FAMILIES + CXX_FAMILIES * is_cxx, FAMILIES_IN_A_PROGRAM)
    text = c_program.PRELUDE + "#define NOINLINE __attribute__((noinline))\n"
    if link_symbols.replaced_operators in families:
        text += part(in_unit(rng.randrange(HOME + 1, UNITS), link_symbols.REPLACED_OPERATORS))
    return text + "".join(part(test(rng, n, is_cxx, families[n % len(families)])) for n in range(TESTS))
