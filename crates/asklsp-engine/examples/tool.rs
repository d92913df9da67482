//! Offers asklsp to a model as a tool. Standard input and output stand in for the model's API:
//! this prints the tool's definition, and then answers each line, which is the JSON of one call.
//!
//! ```sh
//! echo '{"operation": "readSymbol", "symbol": "Answer.exit_code"}' | cargo run --example tool
//! ```

use std::error::Error;

use asklsp_engine::{Workspace, tool};
use serde_json::json;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let workspace = Workspace::open(".")?;
    let schema = tool::schema();
    println!(
        "{}",
        json!({"name": tool::NAME, "description": tool::DESCRIPTION, "input_schema": schema})
    );

    for call in std::io::stdin().lines() {
        let reply = workspace.call_tool(&serde_json::from_str(&call?)?).await;
        println!("{}", json!({"content": reply.text, "is_error": reply.is_error}));
    }
    workspace.shutdown().await;
    Ok(())
}
