use insta::assert_snapshot;

use crate::support::render;

#[test]
fn methods_have_owners_and_groups_are_split() {
    let text = r#"
package shapes

import (
	f "fmt"
)

// Square has sides.
type Square[T any] struct {
	Base
	width, größe int `json:"w"`
	inner struct{ deep int }
}
type (
	// Area measures.
	Area interface {
		io.Reader
		Named
		Area() float64
	}
	Metres = float64
)
const (
	A = iota
	B
)
var x, _, y int
var table = []struct{ name string }{{"é\n"}}

func (s *Square[T]) Area() float64 {
	var local int
	s.width, n = f.Sprint('c'), Map[int](1)
	n++
}
func TestArea(t *testing.T) {}
func Testimony() {}
func external()
"#;
    assert_snapshot!(render("a.go", text), @r#"
    struct Square `type Square[T any] struct` <Base doc `// Square has sides.`
    field Square.width `width, größe int `json:"w"``
    field Square.größe `width, größe int `json:"w"``
    field Square.inner `inner struct{ deep int }`
    field Square.inner.deep `deep int`
    interface Area `Area interface` <Reader <Named doc `// Area measures.`
    method Area.Area `Area() float64` bodiless
    type Metres `Metres = float64`
    constant A `A = iota` infers
    constant B `B` infers
    variable x `var x, _, y int`
    variable y `var x, _, y int`
    variable table `var table = []struct{ name string }{{"é\n"}}` infers
    method Square.Area `func (s *Square[T]) Area() float64`
    function TestArea `func TestArea(t *testing.T)` test
    function Testimony `func Testimony()`
    function external `func external()` bodiless
    prose: `fmt` `// Square has sides.` `json:"w"` `// Area measures.` `é\n` `c`
    imports: `import ( f "fmt" )`
    calls: Sprint Map
    writes: width n n
    "#);
}
