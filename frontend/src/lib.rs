//! The browser client's entry point: it takes over the page that the server rendered.
#![cfg(target_arch = "wasm32")]
#![recursion_limit = "256"]

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub async fn hydrate() -> Result<(), JsError> {
    console_error_panic_hook::set_once();
    baton_app::load_first_part().await?;
    leptos::mount::hydrate_body(baton_app::App);
    Ok(())
}
