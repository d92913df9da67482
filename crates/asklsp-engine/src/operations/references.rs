//! `refs`.

use crate::{Answer, Role, accounting::Need, context::Context, fault::Outcome};

pub(super) async fn run(context: &Context, answer: &mut Answer) -> Outcome<()> {
    let account = context.account(&context.subject().await?, Need::ALL).await?;
    account.report(answer);
    answer.symbol = Some(account.symbol());
    if let Some(base) = context.overridden(&account.site).await? {
        let (name, target) =
            (base.qualified_name().unwrap_or_default(), base.declaration().target());
        answer.note(format!("It overrides {name} at {target}, whose uses may reach it too."));
    }
    let declaration = account.site.key();
    let items = account.references.iter().map(|site| {
        let mut item = site.reference();
        // Syntax does not list parameters and local variables.
        if account.doubts.is_empty() && site.key() == declaration {
            item.role = Some(Role::Declaration);
        }
        item
    });
    answer.results = items.collect();
    answer.mentions = Some(account.mentions);
    Ok(())
}
