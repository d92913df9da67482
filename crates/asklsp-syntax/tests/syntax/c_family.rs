use insta::assert_snapshot;

use crate::support::render;

#[test]
fn c_declarators_come_down_to_their_names() {
    let text = r#"
#include <stdio.h>
#define LIMIT 10 // at most
#define TWICE(x) ((x) * 2)
struct forward;
/* A node. */
typedef struct node { struct node *next; int a, b[2]; void (*visit)(int); union { int u; }; } node_t;
typedef struct { int größe; } point;
typedef enum { RED, GREEN = 2 } colour;
typedef int (*handler)(void);
enum { LOOSE };
static const char *names[] = { "é\n" }, *other;
int (*hook)(void);
struct node *find(struct node *from);
#ifdef FAST
static char **
split(char *text) {
    int local = TWICE(1);
    node->visit(L'x');
    (*hook)();
    node->a++;
}
#endif
"#;
    assert_snapshot!(render("a.c", text), @r#"
    macro LIMIT `#define LIMIT`
    macro TWICE `#define TWICE(x)`
    struct forward `struct forward` forward
    type node_t `typedef struct node { struct node *next; int a, b[2]; void (*visit)(int); union { int u; }; } node_t;` doc `/* A node. */`
    struct node `struct node`
    field node.next `struct node *next;`
    field node.a `int a, b[2];`
    field node.b `int a, b[2];`
    field node.visit `void (*visit)(int);`
    field node.u `int u;`
    struct point `typedef struct`
    field point.größe `int größe;`
    enum colour `typedef enum`
    variant colour.RED `RED`
    variant colour.GREEN `GREEN = 2`
    type handler `typedef int (*handler)(void);`
    variant LOOSE `LOOSE`
    variable names `static const char *names[] = { "é\n" }, *other;` static
    variable other `static const char *names[] = { "é\n" }, *other;` static
    variable hook `int (*hook)(void);`
    function find `struct node *find(struct node *from)` bodiless
    function split `static char ** split(char *text)` static
    prose: `<stdio.h>` `/* A node. */` `é\n` `x`
    imports: `#include <stdio.h>`
    calls: TWICE visit hook
    writes: a
    "#);
}

#[test]
fn cpp_members_are_found_inside_and_outside_their_class() {
    let text = r#"
using std::vector;
namespace fs = std::filesystem;
namespace a::b {
template <typename T>
class Box final : public ns::Base<T>, private Other {
 public:
  Box();
  ~Box() {}
  virtual int area() const = 0;
  Box& operator=(const Box&) = default;
  operator bool() const;
  static int count;
  friend void peek();
  using Item = T;
};
static int hidden;
}
template <typename T> T& ns::Box<T>::get() { Guard lock(mutex); return this->g<T>(new Foo(1), R"x(é)x"); }
Box::Box() : v(1) {}
int Box::count = 0;
extern "C" int plain(void);
auto deduced() { return std::max(1, 2); }
enum class Mode { On };
TEST(Box, Opens) {}
"#;
    assert_snapshot!(render("a.h", text), @r#"
    module a.b `namespace a::b`
    class a.b.Box `template <typename T> class Box final : public ns::Base<T>, private Other` <Base <Other
    constructor a.b.Box.Box `Box()` bodiless
    method a.b.Box.~Box `~Box()`
    method a.b.Box.area `virtual int area() const = 0` bodiless
    method a.b.Box.operator= `Box& operator=(const Box&) = default` bodiless
    method a.b.Box.operator `operator bool() const` bodiless
    field a.b.Box.count `static int count;`
    type a.b.Box.Item `using Item = T;`
    variable a.b.hidden `static int hidden;` static
    method ns.Box.get `template <typename T> T& ns::Box<T>::get()`
    constructor Box.Box `Box::Box() : v(1)`
    field Box.count `int Box::count = 0;`
    function plain `extern "C" int plain(void)` bodiless
    function deduced `auto deduced()` infers
    enum Mode `enum class Mode`
    variant Mode.On `On`
    function Box.Opens `TEST(Box, Opens)` local test
    prose: `é` `C`
    imports: `using std::vector;` `namespace fs = std::filesystem;`
    aliases: filesystem->fs
    calls: g Foo max
    "#);
}

#[test]
fn macros_that_confuse_the_parser_spare_their_neighbours() {
    let text = r#"
#ifdef __cplusplus
extern "C" {
#endif
BEGIN_DECLS
API int first(void);
extern int second(const char *name) NOTHROW NONNULL((1));
int third(void);
#ifdef __cplusplus
}
#endif
"#;
    assert_snapshot!(render("a.h", text), @r"
    function first `BEGIN_DECLS API int first(void)` bodiless
    function second `extern int second(const char *name)` bodiless
    function third `int third(void)` bodiless
    prose: `C`
    calls: NONNULL
    ");
}
