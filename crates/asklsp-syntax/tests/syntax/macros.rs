//! Declarations that macros disguise or wrap.

use insta::assert_snapshot;
use proptest::{prelude::*, test_runner::RngSeed};

use crate::support::{check_invariants, grammar, names, render};

#[test]
fn c_is_read_through_its_usual_macros() {
    let text = r#"
TEST_IMPL(opens) { g(); }
typedef struct node node_t;
LUALIB_API void (luaL_check) (lua_State *L);
LUA_API lua_State *(lua_new) (int f);
static DEFINE_MUTEX(lock);
module_init(foo);
struct __attribute__((packed)) p { int a; } PACKED v;
/* doc */
APR_DECLARE(int) apr(void);
BOOL WINAPI Go(DWORD X);
static const DWORD MAX = 1;
struct FOO x;
UNUSED(static int wrapped(const char *path)) { return 0; }
l_inline Code lower(int n) { return n; }
typedef BOOL (WINAPI *callback)(int);
"#;
    assert_snapshot!(names("a.c", text), @r"
    function opens
    type node_t
    function luaL_check
    function lua_new
    variable v
    struct p
    field p.a
    function apr
    function Go
    variable MAX
    variable x
    function wrapped
    function lower
    type callback
    macro: `(lock)`
    macro: `module_init(foo)`
    ");
}

#[test]
fn a_header_is_read_through_its_usual_macros() {
    let text = r#"
BEGIN_NS
/// Doc.
template <class T> class API Buffer final : public Base {
  Q_OBJECT
 public:
  API Buffer(int);
  API constexpr int size() const NOEXCEPT { return 1; }
  int n GUARDED_BY(mu);
  DISALLOW_COPY(Buffer);
  friend class Other;
  class Inner;
  bool operator ==(int) const;
};
template <class T> struct Fwd;
class API Later;
class IO { IO(int a); IO(Foo) {} };
using V = ns::Vec<int>;
END_NS
API void (close) (State *L);
template <class T, ENABLE_IF(sizeof(T) > 1)> void wide(T) {}
"#;
    assert_snapshot!(names("a.h", text), @r"
    class Buffer
    constructor Buffer.Buffer
    method Buffer.size
    field Buffer.n
    class Buffer.Inner
    method Buffer.operator ==
    struct Fwd
    class Later
    class IO
    constructor IO.IO
    constructor IO.IO
    type V
    function close
    function wide
    macro: `(Buffer)`
    ");
}

#[test]
fn what_is_hidden_keeps_its_comments_its_strings_and_its_calls() {
    let text = r#"
/// Doc.
API
int old(void) DEPRECATED("use fresh");
#define BOTH(a) first(a), /* then */ \
  second(a)
REGISTER(make());
"#;
    assert_snapshot!(render("a.h", text), @r#"
    function old `API int old(void)` bodiless doc `/// Doc.`
    macro BOTH `#define BOTH(a)`
    prose: `/// Doc.` `"use fresh"` `/* then */`
    calls: DEPRECATED REGISTER make
    "#);
}

#[test]
fn words_in_capitals_that_are_types_or_names_stay() {
    let text = r#"
BOOL
open(FILE *f);
struct INFO info;
static const DWORD MAX = 1, MIN = 0;
URL::URL(int n) {}
void f() { if (x) CHECK(g()); }
"#;
    assert_snapshot!(render("a.h", text), @r"
    function open `BOOL open(FILE *f)` bodiless
    variable info `struct INFO info;`
    variable MAX `static const DWORD MAX = 1, MIN = 0;` static
    variable MIN `static const DWORD MAX = 1, MIN = 0;` static
    constructor URL.URL `URL::URL(int n)`
    function f `void f()`
    calls: CHECK g
    ");
}

#[test]
fn rust_is_read_through_macros_that_hold_declarations() {
    let text = r#"
cfg_rt! {
    /// Doc.
    pub fn spawn() { go() }
    cfg_io! { impl Foo { fn bar(&self) {} } }
}
lazy_static! { static ref RE: Regex = make(); }
thread_local!(static DEPTH: Cell<u8> = Cell::new(0));
bitflags! {
    #[derive(Debug)]
    pub struct Flags: u32 { const A = 1; const B = 2; }
}
cfg_if! { if #[cfg(unix)] { fn os() { x() } } else { pub fn os() {} } }
make!(made);
macro_rules! m { ($a:ident) => { fn hidden() {} }; }
fn f() { quote! { fn no() {} } }
type Al<T> = a::Foo<T>;
"#;
    assert_snapshot!(names("a.rs", text), @r"
    function spawn
    impl Foo
    method Foo.bar
    variable RE
    constant DEPTH
    struct Flags
    constant Flags.A
    constant Flags.B
    function os
    function os
    macro m
    function f
    type Al
    macro: `(static DEPTH: Cell<u8> = Cell::new(0))`
    macro: `{ #[derive(Debug)] pub struct Flags: u32 { const A = 1; const B = 2; } }`
    macro: `{ if #[cfg(unix)] { fn os() { x() } } else { pub fn os() {} } }`
    macro: `(made)`
    ");
}

#[cfg(feature = "csharp")]
#[test]
fn csharp_is_read_in_every_branch_or_else_in_doubt() {
    let whole = "class A {\n#if NEW\n  void F() {}\n#else\n  void G() {}\n#endif\n}\n";
    assert_eq!(names("a.cs", whole), "class A\nmethod A.F\nmethod A.G\n");

    let headers = "class A {\n#if NEW\n  void F()\n#else\n  void G()\n#endif\n  {}\n}\n";
    assert!(names("a.cs", headers).contains("damaged: `#else void G()"));
}

#[test]
fn a_tagged_type_before_a_name_in_capitals_is_no_class() {
    let text = "struct node *NEXT(struct node *n) { return n; }\nenum color PICK(int a) { return R; }\n\
                class Foo *GLOBAL;\nstruct POINT origin{1, 2};\nunsigned __int64 BIG(void);\n";
    let listed = names("a.cpp", text);
    assert!(listed.starts_with("function NEXT\nfunction PICK\nvariable GLOBAL\n"), "{listed}");
    assert!(!listed.contains("struct origin") && !listed.contains("variable __int64"), "{listed}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_tokens_give_a_sound_outline(
        text in r#"(API |class |struct |template |operator |fn |m! |int |é |A_B|x|::|->|[(){}<>,;:=*~'"]|/\*|\*/|#if |#define |\\\n|\n){0,40}"#,
    ) {
        for file in ["a.c", "a.cpp", "a.rs"] {
            check_invariants(&grammar(file).parse(&text), &text);
        }
    }
}

#[test]
fn a_conversion_that_is_defined_inline_belongs_to_its_class() {
    let text = "inline Gate::operator bool() const { return true; }\n";
    assert_eq!(names("a.h", text), "method Gate.operator\n");
}
