//! The little of the browser's storage, file and stream interfaces that pages use.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(extends = js_sys::Object)]
    pub type Storage;
    #[wasm_bindgen(method, js_name = getItem)]
    pub fn get_item(this: &Storage, key: &str) -> Option<String>;
    #[wasm_bindgen(method, catch, js_name = setItem)]
    pub fn set_item(this: &Storage, key: &str, value: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(method, js_name = removeItem)]
    pub fn remove_item(this: &Storage, key: &str);

    /// What is pasted or dropped.
    pub type Transfer;
    #[wasm_bindgen(method, getter)]
    fn types(this: &Transfer) -> js_sys::Array;

    pub type File;
    #[wasm_bindgen(method, getter)]
    pub fn name(this: &File) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn size(this: &File) -> f64;
    #[wasm_bindgen(method, getter, js_name = "type")]
    pub fn content_type(this: &File) -> String;

    type Stream;
    #[wasm_bindgen(method, js_name = getReader)]
    fn get_reader(this: &Stream) -> Reader;
    pub type Reader;
    #[wasm_bindgen(method)]
    fn read(this: &Reader) -> js_sys::Promise;
}

impl Reader {
    pub fn of(body: JsValue) -> Self {
        body.unchecked_into::<Stream>().get_reader()
    }

    /// Nothing at the end, or if the connection breaks.
    pub async fn chunk(&self) -> Option<Vec<u8>> {
        let result = js_sys::futures::JsFuture::from(self.read()).await.ok()?;
        property::<js_sys::Uint8Array>(&result, "value").map(|bytes| bytes.to_vec())
    }
}

/// None where the browser forbids it.
pub fn local_storage() -> Option<Storage> {
    property(&leptos::prelude::window(), "localStorage")
}

/// This tab's own. None where the browser forbids it.
pub fn session_storage() -> Option<Storage> {
    property(&leptos::prelude::window(), "sessionStorage")
}

impl Storage {
    pub fn keys(&self, prefix: &str) -> Vec<String> {
        js_sys::Object::keys(self)
            .iter()
            .filter_map(|key| key.as_string())
            .filter(|key| key.starts_with(prefix))
            .collect()
    }

    pub fn remove_all(&self, prefix: &str) {
        self.keys(prefix).iter().for_each(|key| self.remove_item(key));
    }
}

impl Transfer {
    pub fn of(event: &web_sys::Event) -> Option<Self> {
        property(event, "clipboardData").or_else(|| property(event, "dataTransfer"))
    }

    pub fn has(&self, kind: &str) -> bool {
        self.types().includes(&kind.into(), 0)
    }
}

/// The files of a transfer or of a file input.
pub fn files_of(holder: &JsValue) -> Vec<File> {
    let list = property::<JsValue>(holder, "files");
    list.iter().flat_map(|list| js_sys::Array::from(list).to_vec()).map(JsCast::unchecked_into).collect()
}

fn property<T: JsCast>(of: &JsValue, name: &str) -> Option<T> {
    js_sys::Reflect::get(of, &name.into()).ok().filter(JsValue::is_object).map(JsCast::unchecked_into)
}
