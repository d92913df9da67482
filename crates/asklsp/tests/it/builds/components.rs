//! Components, and the TypeScript around them.

use crate::served_by;

const SHOP: &str = r#"
//- package.json
{}
//- tsconfig.json
{"compilerOptions": {"strict": true}}
//- shop.ts
export function total(n: number) { return n; }
//- Cart.svelte
<script lang="ts">
import { total } from "./shop";
const old: string = 1;
const due = total(1);
</script>
<p>{due} {old}</p>
<p>{total(2)}</p>
"#;

#[test]
fn an_edit_to_typescript_is_checked_in_the_components_that_import_it() {
    let project = served_by("typescript-native", SHOP);
    project.edit("shop.ts", "n: number", "n: number, tax: number");
    project.ask("check").is("partial").has_gap("untrusted", &["Cart.svelte"]);

    project.trust();
    for _ in 0..3 {
        project.ask("check").complete().has_errors(&["Cart.svelte:4", "Cart.svelte:7"]);
        project.edit("shop.ts", "tax:", "tax?:");
        project.ask("check").clean();
        project.edit("shop.ts", "tax?:", "tax:");
    }

    project.edit("Cart.svelte", "const old", "\nconst old");
    project.edit("Cart.svelte", "total(1)", "total(1, 2, 3)");
    let found = project.ask("check").complete().has_errors(&["Cart.svelte:5", "Cart.svelte:8"]);
    assert_eq!(found.results().len(), 2);
}
