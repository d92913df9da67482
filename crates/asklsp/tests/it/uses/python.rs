//! Python.

use testkit::places;

use super::{call_sites, renames, works};
use crate::served_by;

const RUN: &str = "python3 -B main.py";

const FAMILIES: &str = r#"
//- base.py
from typing import Protocol, overload


class Sink:
    ‹limit›limit = 1

    def ‹push›push(self, ‹item›item: int) -> int:
        return ‹item›item + self.‹limit›limit


class Loud:
    def ‹push›push(self, ‹item›item: int) -> int:
        return -‹item›item


class Store(Protocol):
    def ‹fetch›fetch(self) -> int: ...
    def close(self) -> None: ...


@overload
def parse(‹text›text: str) -> str: ...
@overload
def parse(‹text›text: bytes) -> bytes: ...
def parse(‹text›text: str | bytes) -> str | bytes:
    return ‹text›text
//- kinds.py
from base import Loud, Sink


class Middle(Sink):
    def __init__(self) -> None:
        self.‹limit›limit = 2


class Doubler(Middle):
    def ‹push,leaf›push(self, ‹item›item: int) -> int:
        return 2 * ‹item›item


class Both(Loud, Sink):
    pass


class Disk:
    def ‹fetch,disk›fetch(self) -> int:
        return 1

    def close(self) -> None: ...


class Dog:
    def fetch(self) -> int:
        return 0

    def push(self, item: int) -> int:
        return item


class Table(dict[str, int]):
    def ‹inherited›get(self, key, default=None): ...
    def ‹own›total(self) -> int: ...
//- main.py
from base import Sink, Store, parse
from kinds import Both, Disk, Dog, Doubler, Middle


def feed(sink: Sink, store: Store) -> int:
    return sink.‹push,through›push(‹item›item=store.‹fetch›fetch())


assert [feed(sink, Disk()) for sink in (Middle(), Doubler(), Both())] == [3, 2, -1]
assert Dog().push(item=Dog().fetch()) == 0 and parse(‹text›text="a") == "a"
"#;

on_each_server!(a_family_is_renamed_as_one: ty "ty", pyright "pyright");
fn a_family_is_renamed_as_one(server: &str) {
    let project = served_by(server, FAMILIES);

    for tag in ["push", "item", "limit", "fetch", "text"] {
        renames(&project, tag, "fresh", RUN);
    }
    project.ask("impls Store.fetch").complete().at(&project.marked("disk"));
    let callers = project.ask(&format!("callers {}", project.mark("leaf"))).complete();
    assert_eq!(call_sites(callers.results()), project.marked("through"));

    project.ask(&format!("rename {} take", project.mark("inherited"))).refused(&["dict.get"]);
    project.ask(&format!("rename {} items", project.mark("own"))).refused(&["already declared"]);
}

const STRINGS: &str = r#"
//- pyproject.toml
[project]
name = "app"
version = "1"
scripts = { app = "app.mail:‹deliver›deliver" }
//- app/__init__.py
//- app/mail.py
from typing import Optional, TypeVar, cast

T = TypeVar("T", bound="‹Leaf›Leaf")
Maybe = Optional["‹Leaf›Leaf"]
TITLE = "Leaf"


class ‹Leaf›Leaf:
    def ‹grow›grow(self) -> "‹Leaf›Leaf":
        """Grows, as you can see.

        >>> ‹Leaf›Leaf().‹grow›grow() is None
        False
        """
        return cast("‹Leaf›Leaf", self)

    def ‹built›on_rain(self) -> None: ...

    def on(self, event: str) -> None:
        getattr(self, "‹prefix›on_" + event)()


def ‹deliver›deliver() -> str:
    return "deliver"
//- app/views.py
from app.mail import ‹deliver›deliver


def run() -> str:
    return ‹deliver›deliver()
//- main.py
import doctest
from unittest import mock

from app import mail, views

with mock.patch("app.views.‹deliver›deliver", lambda: "fake"):
    assert views.run() == "fake"
with mock.patch.object(mail, "‹deliver›deliver"), mock.patch("app.mail.‹Leaf›Leaf.‹grow›grow"):
    assert hasattr(mail.‹Leaf›Leaf(), "x") is False and getattr(mail.‹Leaf›Leaf, "‹grow›grow")
assert doctest.testmod(mail).failed == 0 and mail.TITLE == "Leaf"
//- study.ipynb
{
 "cells": [
  {
   "cell_type": "markdown",
   "source": [
    "How to deliver"
   ]
  },
  {
   "cell_type": "code",
   "source": [
    "from app.mail import ‹deliver›deliver\n",
    "print(\"deliver\", ‹deliver›deliver())"
   ]
  }
 ]
}
"#;

on_each_server!(a_string_that_names_the_symbol_is_a_use: ty "ty", pyright "pyright");
fn a_string_that_names_the_symbol_is_a_use(server: &str) {
    let project = served_by(server, STRINGS);

    for (tag, target) in [("deliver", "deliver"), ("Leaf", "Leaf"), ("grow", "Leaf.grow")] {
        project.ask(&format!("refs {target}")).complete().at(&project.marked(tag));
        let patch = project.ask(&format!("rename {target} fresh")).complete();
        works(&project, patch.at(&project.marked(tag)).content(), RUN);
    }
    assert!(!project.text("refs Leaf").contains("Not this symbol"));

    let built = project.ask(&format!("rename {} wet", project.mark("built"))).is("partial");
    assert_eq!(places(&built["unresolved"]), project.marked("prefix"));
}

#[test]
fn what_python_calls_by_itself_is_never_dead() {
    let project = served_by(
        "ty",
        r#"
//- coins.py
import functools


class Coin:
    def __init__(self, value: int) -> None:
        self.value = value

    @classmethod
    def zero(cls):
        return ‹init›cls(0)

    def __add__(self, other: "Coin") -> int:
        return 1

    def __contains__(self, value: int) -> bool:
        return True


class Gold(Coin): ...


class Fake(Coin):
    def __init__(self) -> None: ...


def route(path: str):
    return lambda function: function


@‹route›route("/")
def ‹route›home(): ...


@functools.cache
def unused(): ...


class Hook:
    def __init__(self) -> None: ...


HOOKS = [Hook]


def spend(coin: Coin):
    return ‹init›Gold(1), Fake(), coin ‹add›+ coin, 1 ‹in›in coin
"#,
    );

    let made = project.ask("callers Coin.__init__").complete();
    assert_eq!(call_sites(made.results()), project.marked("init"));
    let added = project.ask("callers __add__").is("partial");
    assert_eq!(call_sites(added.results()), project.marked("add"));
    let contained = project.ask("callers __contains__").is("partial");
    assert_eq!(places(&contained["unresolved"]), project.marked("in"));

    let callees = project.ask("callees spend").complete();
    assert_eq!(testkit::names(&callees["results"]), ["Fake", "Gold", "__add__"]);

    project.ask("callers home").is("partial").notes(&["handed to `route`"]);
    project.ask("refs home").complete().at(&project.marked("route"));
    project.ask("callers unused").complete().exits(1);
    project.ask("callers Hook.__init__").is("partial").notes(&["other than a call"]);
    project.ask("rename __add__ plus").refused(&["by that very name"]);
}

#[test]
fn a_name_that_would_change_its_meaning_is_shown() {
    let project = served_by(
        "ty",
        "
//- a.py
def ‹outer›amount() -> int:
    return 1


def total(items: list[int]) -> int:
    price = 2
    ‹tax›tax = 5
    return ‹price›price + tax + ‹hidden›amount() + ‹builtin›len(items)
",
    );
    let unresolved = |tag, name| {
        let answer = project.ask(&format!("rename {} {name}", project.mark(tag)));
        places(&answer.has_gap("breaks", &["a.py"])["unresolved"])
    };

    assert!(unresolved("tax", "price").contains(&project.mark("price")));
    assert!(unresolved("outer", "tax").contains(&project.mark("hidden")));
    assert!(unresolved("outer", "len").contains(&project.mark("builtin")));
}

#[test]
fn an_alias_is_renamed_apart_from_what_it_stands_for() {
    let project = served_by(
        "ty",
        "
//- lib.py
def ‹total›total(): ...
//- main.py
import json as ‹json›codec
from lib import ‹total›total as ‹alias›add

‹alias›add(), ‹json›codec.dumps(1)
",
    );

    for tag in ["total", "alias", "json"] {
        renames(&project, tag, "fresh", RUN);
    }
}

on_each_server!(a_fixture_is_used_by_the_parameters_that_it_is_given_to: ty "ty", pyright "pyright");
fn a_fixture_is_used_by_the_parameters_that_it_is_given_to(server: &str) {
    let project = served_by(
        server,
        r#"
//- pytest.py
def fixture(function): ...
//- tests/conftest.py
import pytest


@pytest.fixture
def ‹cart›cart(): ...
//- tests/test_a.py
import pytest


def test_it(‹cart,given›cart, ‹built_in›tmp_path):
    helper(cart=‹cart›cart)


@pytest.mark.usefixtures("‹cart›cart")
def test_more(): ...


def helper(cart):
    return cart
//- tests/test_b.py
import pytest


@pytest.fixture
def cart(): ...


def test_own(cart): ...
"#,
    );

    renames(&project, "cart", "basket", "true");
    let from_a_test = project.ask(&format!("rename {} basket", project.mark("given")));
    from_a_test.complete().at(&project.marked("cart"));
    project.ask(&format!("rename {} folder", project.mark("built_in"))).is("error");
}

#[test]
fn a_class_is_used_by_a_base_that_takes_its_subclasses() {
    let project = served_by(
        "ty",
        "
//- main.py
KINDS = []


class Format:
    def __init_subclass__(cls) -> None:
        cls.title = cls.__name__
        KINDS.append(‹taken›cls)


class Tool:
    def __init_subclass__(cls) -> None:
        cls.title = cls.__name__


class ‹csv›Csv(Format):
    def __init__(self) -> None: ...


class Saw(Tool):
    def __init__(self) -> None: ...


made = [kind() for kind in Format.‹taken›__subclasses__()]
",
    );

    let made = project.ask("callers Csv.__init__").is("partial");
    assert_eq!(places(&made["unresolved"]), project.marked("taken"));
    assert_eq!(project.ask("refs Csv").complete().results().len(), 3);
    project.ask("callers Saw.__init__").complete().exits(1);
}

#[test]
fn a_module_that_looks_up_its_own_names_may_mean_any_that_fits() {
    let project = served_by(
        "ty",
        r#"
//- main.py
def _old(): ...
def plain(): ...
def __getattr__(name):
    return ‹look_up›globals()[f"_{name}"]
"#,
    );

    let hidden = project.ask("rename _old _older").is("partial");
    assert_eq!(places(&hidden["unresolved"]), project.marked("look_up"));
    project.ask("rename plain simple").complete();
}
