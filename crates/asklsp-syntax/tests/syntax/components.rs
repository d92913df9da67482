use insta::assert_snapshot;

use crate::support::{check_invariants, grammar, render};

const VUE: &str = r#"<script setup lang="ts" generic="T extends Item">
import { total } from "./shop";
const count = ref(0)
function add(n: number) { count.value += n; }
</script>

<template>
  <!-- the cart -->
  <p class="due" :title="label('it', `a ${b}`)" @click="count++">Pay {{ total({ a: 1 }) }} now</p>
  <input v-model.trim="form.name">
</template>

<style>p { color: v-bind(tint) }</style>
"#;

const SVELTE: &str = r#"<script module>export const LIMIT = 9</script>
<script lang="ts">
  let { items }: Props = $props();
</script>
{#each items as item}
  <Row class="a {shade(item)} b" {item} bind:open onclick={() => (last = item)}>It's {item.name}</Row>
{/each}
<script type="application/ld+json">{"a": "b"}</script>
"#;

const ASTRO: &str = r#"---
import Card from "./Card.astro";
const { title } = Astro.props;
---
<h1 class="a {b}">{title}</h1>
{posts.map((post) => <Card n={count<number>(post)}>Don't {post.id}<br></Card>)}
{a < b && shown()}
"#;

#[test]
fn a_vue_component_has_code_in_directives_and_double_braces() {
    assert_snapshot!(render("A.vue", VUE), @r#"
    constant count `const count = ref(0)` infers
    function add `function add(n: number)` infers
    prose: `ts` `./shop` `<!-- the cart` `-->` `due` `it` `a` `Pay` `now` `p { color:` `) }`
    imports: `import { total } from "./shop";`
    calls: ref label total
    writes: value count name
    "#);
}

#[test]
fn a_svelte_component_has_code_in_braces_even_inside_quotes() {
    assert_snapshot!(render("A.svelte", SVELTE), @r#"
    constant LIMIT `export const LIMIT = 9` infers
    variable items `let { items }: Props = $props();`
    prose: `ts` `a` `b` `It's` `application/ld+json` `{"a": "b"}`
    calls: $props shade
    writes: open last
    shorthands: items
    "#);
}

#[test]
fn an_astro_component_has_markup_inside_its_code() {
    assert_snapshot!(render("A.astro", ASTRO), @r#"
    constant title `const { title } = Astro.props;` infers
    prose: `./Card.astro` `a` `{b}` `Don't`
    imports: `import Card from "./Card.astro";`
    default imports: `Card`
    calls: map count shown
    shorthands: title
    "#);
}

#[test]
fn a_component_that_is_cut_off_anywhere_or_nested_without_end_is_still_read() {
    for (file, text) in [("A.vue", VUE), ("A.svelte", SVELTE), ("A.astro", ASTRO)] {
        let text = text.replace('a', "å");
        for (cut, _) in text.char_indices() {
            for part in [&text[..cut], &text[cut..]] {
                check_invariants(&grammar(file).parse(part), part);
            }
        }

        let deep = "{{ `${<a b={".repeat(50_000);
        check_invariants(&grammar(file).parse(&deep), &deep);
    }
}
