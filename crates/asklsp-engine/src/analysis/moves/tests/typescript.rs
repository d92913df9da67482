use insta::assert_snapshot;

use super::moving;

const SHOP: &str = r#"
//- tsconfig.json
{"compilerOptions": {"paths": {"@/*": ["./src/*"], "fee": ["./src/fee.ts"]}}}
//- package.json
{"name": "shop", "exports": {"./fee": "./dist/fee.js"}}
//- src/fee.ts
import "./cart";
import "./generated/schema";
const rates = new URL("./rates.csv", import.meta.url);
//- src/rates.csv
//- src/__mocks__/fee.ts
//- src/cart/index.ts
import "../fee";
import "../fee.js";
import "@/fee";
import "fee";
import "shop/fee";
vi.mock('../fee');
import "./look.css?inline";
//- src/cart/look.css
//- src/View.vue
<script>import "./fee"; import "@/cart/index";</script>
"#;

const LAZY: &str = r#"
//- main.js
import(`./locales/${name}.js`);
//- locales/en.js
//- locales/fr.js
"#;

#[tokio::test]
async fn each_specifier_keeps_its_style() {
    assert_snapshot!(moving("src/fee.ts", "src/money/cost.ts", SHOP).await, @r#"
    src/__mocks__/fee.ts -> src/money/__mocks__/cost.ts
    src/fee.ts -> src/money/cost.ts
    package.json
      + {"name": "shop", "exports": {"./fee": "./dist/money/cost.js"}}
    src/View.vue
      + <script>import "./money/cost"; import "@/cart/index";</script>
    src/cart/index.ts
      + import "../money/cost";
      + import "../money/cost.js";
      + import "@/money/cost";
      + vi.mock('../money/cost');
    src/fee.ts
      + import "../cart";
      + import "../generated/schema";
      + const rates = new URL("../rates.csv", import.meta.url);
    tsconfig.json
      + {"compilerOptions": {"paths": {"@/*": ["./src/*"], "fee": ["./src/money/cost.ts"]}}}
    "#);
}

#[tokio::test]
async fn a_folder_is_still_imported_by_its_index() {
    assert_snapshot!(moving("src/cart", "src/buy/basket", SHOP).await, @r#"
    src/cart/index.ts -> src/buy/basket/index.ts
    src/cart/look.css -> src/buy/basket/look.css
    src/View.vue
      + <script>import "./fee"; import "@/buy/basket/index";</script>
    src/cart/index.ts
      + import "../../fee";
      + import "../../fee.js";
      + vi.mock('../../fee');
    src/fee.ts
      + import "./buy/basket";
    "#);
}

#[tokio::test]
async fn a_file_that_is_not_code_is_followed_too() {
    assert_snapshot!(moving("src/cart/look.css", "src/", SHOP).await, @r#"
    src/cart/look.css -> src/look.css
    src/cart/index.ts
      + import "../look.css?inline";
    "#);
}

#[tokio::test]
async fn a_computed_import_follows_its_folder_but_not_one_file() {
    assert_snapshot!(moving("locales", "text/locales", LAZY).await, @r"
    locales/en.js -> text/locales/en.js
    locales/fr.js -> text/locales/fr.js
    main.js
      + import(`./text/locales/${name}.js`);
    ");
    assert_snapshot!(moving("locales/fr.js", "fr.js", LAZY).await, @r"
    locales/fr.js -> fr.js
    gap: With the patch, these imports would not lead to the same files.
      ? main.js: import(`./locales/${name}.js`);
    ");
}
