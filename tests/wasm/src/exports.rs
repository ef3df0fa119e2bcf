//! The functions that `run.mjs` calls. Only numbers can cross, so the bytes stay here and their addresses go out.

use std::cell::RefCell;

thread_local! {
    static FILES: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) };
    static TEXT: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Makes room for one more file, and returns where the caller is to put it.
#[unsafe(no_mangle)]
extern "C" fn add_file(len: usize) -> *mut u8 {
    FILES.with_borrow_mut(|files| files.push_mut(vec![0; len]).as_mut_ptr())
}

/// Reports on the files that were added, and returns whether that went well. If not, the text is the error.
#[unsafe(no_mangle)]
extern "C" fn report() -> bool {
    let outcome = crate::report(&FILES.take());
    let is_ok = outcome.is_ok();
    TEXT.set(outcome.unwrap_or_else(|error| error.to_string()));
    is_ok
}

#[unsafe(no_mangle)]
extern "C" fn text_start() -> *const u8 {
    TEXT.with_borrow(|text| text.as_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn text_len() -> usize {
    TEXT.with_borrow(String::len)
}
