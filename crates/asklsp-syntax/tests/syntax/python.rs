use insta::assert_snapshot;

use crate::support::render;

#[test]
fn declarations_are_listed_but_local_variables_are_not() {
    let text = r#"
LIMIT: int = 10
a, (b, *c) = d = pair()
try:
    größe = 1
except ImportError:
    settings.debug = True
type Pair[T] = tuple[T, T]

# Has sides.
@register("x")
class Square(shapes.Shape, Generic[T], metaclass=Meta):
    # In metres.
    side: float

    def __init__(self, side):  # trailing
        self.side = side
        def check(
            value,
        ) -> bool:
            seen = 1
        class Local:
            flag = True

    @property
    def area(self) -> float: ...

class TestSquare:
    async def helper(self): ...
def test_area(): ...
def testimony(): ...
"#;
    assert_snapshot!(render("a.py", text), @r#"
    constant LIMIT `LIMIT: int = 10`
    variable a `a, (b, *c) = d = pair()` infers
    variable b `a, (b, *c) = d = pair()` infers
    variable c `a, (b, *c) = d = pair()` infers
    variable d `a, (b, *c) = d = pair()` infers
    variable größe `größe = 1` infers
    type Pair `type Pair[T] = tuple[T, T]`
    class Square `class Square(shapes.Shape, Generic[T], metaclass=Meta)` <Shape <Generic doc `# Has sides.` decorators `@register("x")`
    field Square.side `side: float` doc `# In metres.`
    method Square.__init__ `def __init__(self, side)` infers
    function Square.__init__.check `def check( value, ) -> bool` local
    class Square.__init__.Local `class Local` local
    field Square.__init__.Local.flag `flag = True` local infers
    property Square.area `def area(self) -> float` decorators `@property`
    class TestSquare `class TestSquare` test
    method TestSquare.helper `async def helper(self)` test infers
    function test_area `def test_area()` test infers
    function testimony `def testimony()` infers
    prose: `# Has sides.` `x` `# In metres.` `# trailing`
    calls: pair register property
    writes: LIMIT a b c d größe debug side seen flag
    "#);
}

#[test]
fn interpolations_are_code_and_the_rest_of_a_string_is_prose() {
    let text = r#"
from a.b import (c as d, e)
import x.y as z
def f():
    """Calls g()."""
    n += g(f"é {h(1)!r:>{width}d} {{no}} {m['key']}", rb'raw\n', 'a # b')  # it's g()
    a.b.c()
"#;
    assert_snapshot!(render("a.py", text), @r"
    function f `def f()` infers
    prose: `Calls g().` `é` `!r:>` `d` `{{no}}` `key` `raw\n` `a # b` `# it's g()`
    imports: `from a.b import (c as d, e)` `import x.y as z`
    aliases: c->d y->z
    calls: g h c
    writes: n
    ");
}

#[test]
fn an_unclosed_bracket_spares_later_top_level_declarations() {
    let text = r#"
class A:
    def before(self): pass

    def broken(self):
        x = call(1,

    def after(self):
        y = 2

def unfinished(a,

def last():
    z = 3
"#;
    assert_snapshot!(render("a.py", text), @r"
    class A `class A`
    method A.before `def before(self)` infers
    method A.broken `def broken(self): x = call(1, def after(self): y = 2` infers
    function unfinished `unfinished` bodiless
    function last `def last()` infers
    calls: after
    writes: z
    ");
}
