//! Where each platform keeps Vulkan, and how a user gets it there.

use std::path::PathBuf;

use crate::{Error, Result};

pub const INSTALL_A_DRIVER: &str = Platform::HERE.advice();

#[derive(Clone, Copy)]
enum Platform {
    Apple,
    Windows,
    Unix,
}

impl Platform {
    const HERE: Self = match (cfg!(target_vendor = "apple"), cfg!(windows)) {
        (true, _) => Self::Apple,
        (_, true) => Self::Windows,
        _ => Self::Unix,
    };

    const fn advice(self) -> &'static str {
        match self {
            Self::Apple => {
                "install MoltenVK 1.3 or later, with `brew install molten-vk vulkan-loader` or the Vulkan SDK"
            }
            Self::Windows => "install the current driver from your GPU's maker, which brings Vulkan 1.3",
            Self::Unix => {
                "install the loader and your GPU's Vulkan 1.3 driver, or a software one \
                 (libvulkan1 and mesa-vulkan-drivers on Debian and Ubuntu)"
            }
        }
    }

    /// The places that the system's own search for the loader leaves out.
    fn other_loaders(self, sdk: Option<PathBuf>) -> Vec<PathBuf> {
        let (library, prefixes) = match self {
            // Homebrew has one folder for Apple's processors and one for Intel's, and MacPorts has its own.
            Self::Apple => ("lib/libvulkan.1.dylib", &["/opt/homebrew", "/usr/local", "/opt/local"][..]),
            Self::Unix => ("lib/libvulkan.so.1", &[][..]),
            Self::Windows => return Vec::new(),
        };
        sdk.into_iter().chain(prefixes.iter().map(PathBuf::from)).map(|prefix| prefix.join(library)).collect()
    }
}

pub fn load_vulkan() -> Result<ash::Entry> {
    // SAFETY: loading runs the initialisers of the system's Vulkan loader, which we have to trust.
    unsafe { ash::Entry::load() }.or_else(|error| {
        let sdk = std::env::var_os("VULKAN_SDK").map(PathBuf::from).filter(|folder| folder.is_absolute());
        // SAFETY: these are the same loader, where the user's SDK or package manager has put it.
        let load = |path| unsafe { ash::Entry::load_from(path) }.ok();
        let found = Platform::HERE.other_loaders(sdk).into_iter().find_map(load);
        found.ok_or_else(|| Error::NoDevice(format!("the Vulkan loader is missing ({error}); {INSTALL_A_DRIVER}")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mac_is_searched_for_the_sdks_loader_and_then_homebrews() {
        let found = Platform::Apple.other_loaders(Some("/sdk".into()));
        assert_eq!(
            found[..2],
            ["/sdk/lib/libvulkan.1.dylib", "/opt/homebrew/lib/libvulkan.1.dylib"].map(PathBuf::from)
        );
    }

    #[test]
    fn only_linux_is_told_of_debians_packages() {
        let names_debian =
            [Platform::Apple, Platform::Windows, Platform::Unix].map(|on| on.advice().contains("Debian"));
        assert_eq!(names_debian, [false, false, true]);
    }
}
