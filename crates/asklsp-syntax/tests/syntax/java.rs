use insta::assert_snapshot;

use crate::support::render;

#[test]
fn members_are_listed_with_their_annotations() {
    let text = r#"
import a.b.C;
/** Doc. */
@Entity
public class A<T> extends b.B<T> implements I, J<T> {
    static final int X = 1, Y = 2;
    private String größe;
    A() {}
    @Test void runs() { int local; this.n = a.b(new F<>(), "é\n", 'c'); n++; new I() { void f() {} }; }
}
interface I extends J { int K = 1; void f(); }
enum E { ON { void f() {} }, OFF }
record R(int a) implements I { R {} }
"#;
    assert_snapshot!(render("A.java", text), @r"
    class A `public class A<T> extends b.B<T> implements I, J<T>` <B <I <J doc `/** Doc. */` decorators `@Entity`
    constant A.X `static final int X = 1, Y = 2;`
    constant A.Y `static final int X = 1, Y = 2;`
    field A.größe `private String größe;`
    constructor A.A `A()`
    method A.runs `void runs()` test decorators `@Test`
    method A.runs.f `void f()` local test
    interface I `interface I extends J` <J
    constant I.K `int K = 1;`
    method I.f `void f()` bodiless
    enum E `enum E`
    variant E.ON `ON { void f() {} }`
    method E.ON.f `void f()`
    variant E.OFF `OFF`
    class R `record R(int a) implements I` <I
    field R.a `int a`
    constructor R.R `R`
    prose: `/** Doc. */` `é\n` `c`
    imports: `import a.b.C;`
    calls: Entity Test b F I
    writes: n n
    ");
}
