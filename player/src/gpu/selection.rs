//! Choosing a physical device.

use ash::{khr, vk};

use super::instance::Instance;
use super::platform::INSTALL_A_DRIVER;
use crate::constants::{SHARED_SAMPLERS, SLOT_COUNT};
use crate::{Error, Result};

const FRAME_SAMPLERS: u32 = 6;
const SAMPLERS_WANTED: u32 = FRAME_SAMPLERS + SLOT_COUNT;

pub struct Adapter {
    pub raw: vk::PhysicalDevice,
    pub name: String,
    pub properties: vk::PhysicalDeviceProperties,
    pub features: vk::PhysicalDeviceFeatures,
    /// Draws, computes and, if there is a window, presents.
    pub graphics_family: u32,
    /// One that only copies, and so works beside drawing.
    pub transfer_family: Option<u32>,
    pub has_timestamps: bool,
    /// The sample counts with which it can run the visibility pipeline. There are none if it lacks a feature for that.
    pub visibility_samples: vk::SampleCountFlags,
    /// How many textures the visibility pipeline can have in one table, if its shaders can index them freely.
    pub table_len: Option<u32>,
    /// Whether it lacks a sampler for each slot of a material.
    pub has_few_samplers: bool,
    /// Whether it leaves parts of Vulkan out, as MoltenVK does.
    pub is_portability_subset: bool,
    /// What the player needs and it does not have.
    lacks: Option<&'static str>,
}

impl Adapter {
    pub fn is_software(&self) -> bool {
        self.properties.device_type == vk::PhysicalDeviceType::CPU
    }
}

/// The names of all Vulkan devices, in the order in which [`DeviceOptions::device`](crate::DeviceOptions::device)
/// numbers them.
pub fn device_names() -> Result<Vec<String>> {
    Ok(adapters(&Instance::new(false, None)?)?.into_iter().map(|adapter| adapter.name).collect())
}

fn adapters(instance: &Instance) -> Result<Vec<Adapter>> {
    // SAFETY: the instance is alive.
    let devices = unsafe { instance.raw.enumerate_physical_devices() }.unwrap_or_default();
    if devices.is_empty() {
        return Err(Error::NoDevice(format!("there is no Vulkan device; {INSTALL_A_DRIVER}")));
    }
    Ok(devices.into_iter().map(|device| describe(instance, device)).collect())
}

fn describe(instance: &Instance, raw: vk::PhysicalDevice) -> Adapter {
    // SAFETY: `raw` is one of the instance's devices.
    let (properties, features, families) = unsafe {
        (
            instance.raw.get_physical_device_properties(raw),
            instance.raw.get_physical_device_features(raw),
            instance.raw.get_physical_device_queue_family_properties(raw),
        )
    };
    let can_present = |family| {
        instance.surface.as_ref().is_none_or(|(functions, surface)| {
            // SAFETY: the family is one of the device's, and the surface is the instance's.
            unsafe { functions.get_physical_device_surface_support(raw, family, *surface) }.unwrap_or(false)
        })
    };
    let work = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
    let graphics =
        (0..).zip(&families).find(|(index, family)| family.queue_flags.contains(work) && can_present(*index));
    // Large images are uploaded in strips, which needs copies of any size.
    let any_size = vk::Extent3D { width: 1, height: 1, depth: 1 };
    let transfer = (0..).zip(&families).find(|(_, family)| {
        let copies_only = family.queue_flags & !vk::QueueFlags::SPARSE_BINDING == vk::QueueFlags::TRANSFER;
        copies_only && family.min_image_transfer_granularity == any_size
    });

    let (limits, is_new) = (&properties.limits, properties.api_version >= vk::API_VERSION_1_3);
    let has_few_samplers = limits.max_per_stage_descriptor_samplers < SAMPLERS_WANTED;
    let can_share_samplers = limits.max_per_stage_descriptor_samplers >= FRAME_SAMPLERS + SHARED_SAMPLERS
        && features.shader_sampled_image_array_dynamic_indexing != 0;
    let subset = is_new.then(|| portability_subset(instance, raw)).flatten();
    let subset_has = |feature: fn(&Subset) -> vk::Bool32| subset.as_ref().is_none_or(|subset| feature(subset) != 0);
    // Vulkan 1.3 itself promises every other feature that `device` enables.
    let needs = [
        (is_new, "Vulkan 1.3"),
        (graphics.is_some(), "a queue that can draw to this window"),
        (features.multi_draw_indirect & features.draw_indirect_first_instance != 0, "indirect draws"),
        (features.depth_clamp != 0, "depth clamping"),
        (limits.max_per_stage_descriptor_sampled_images > SAMPLERS_WANTED, "27 textures in a shader"),
        (!has_few_samplers || can_share_samplers, "an array of samplers in a shader"),
        (subset_has(|subset| subset.image_view_format_swizzle), "texture swizzles"),
        (subset_has(|subset| subset.mutable_comparison_samplers), "comparison samplers"),
        (
            subset_has(|subset| subset.vertex_attribute_access_beyond_stride),
            "vertex attributes longer than their stride",
        ),
    ];
    let (visibility_samples, table_len) = match is_new {
        true => visibility_support(instance, raw, limits),
        false => Default::default(),
    };
    Adapter {
        raw,
        name: properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned(),
        properties,
        features,
        graphics_family: graphics.map_or(0, |(index, _)| index),
        transfer_family: transfer.map(|(index, _)| index),
        has_timestamps: graphics.is_some_and(|(_, family)| family.timestamp_valid_bits > 0),
        visibility_samples,
        table_len,
        has_few_samplers,
        is_portability_subset: subset.is_some(),
        lacks: needs.into_iter().find(|(has, _)| !has).map(|(_, need)| need),
    }
}

type Subset = vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'static>;

/// What a device that leaves parts of Vulkan out still has.
fn portability_subset(instance: &Instance, raw: vk::PhysicalDevice) -> Option<Subset> {
    // SAFETY: `raw` is one of the instance's devices.
    let offered = unsafe { instance.raw.enumerate_device_extension_properties(raw) }.unwrap_or_default();
    offered.iter().find(|extension| extension.extension_name_as_c_str() == Ok(khr::portability_subset::NAME))?;
    let mut subset = Subset::default();
    let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut subset);
    // SAFETY: the device has Vulkan 1.3 and that extension.
    unsafe { instance.raw.get_physical_device_features2(raw, &mut features) };
    Some(subset)
}

/// Returns [`Adapter::visibility_samples`] and [`Adapter::table_len`].
fn visibility_support(
    instance: &Instance,
    raw: vk::PhysicalDevice,
    limits: &vk::PhysicalDeviceLimits,
) -> (vk::SampleCountFlags, Option<u32>) {
    let (mut features_12, mut subgroups) =
        (vk::PhysicalDeviceVulkan12Features::default(), vk::PhysicalDeviceSubgroupProperties::default());
    let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut features_12);
    // SAFETY: `raw` is one of the instance's devices, and has Vulkan 1.3.
    unsafe {
        instance.raw.get_physical_device_features2(raw, &mut features);
        instance.raw.get_physical_device_properties2(
            raw,
            &mut vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups),
        );
    }
    let features = features.features;
    let needs = [
        features.shader_int64,
        features.sample_rate_shading,
        features.fragment_stores_and_atomics,
        features.vertex_pipeline_stores_and_atomics,
        features_12.shader_buffer_int64_atomics,
        limits.standard_sample_locations,
    ];
    // The compute rasteriser snaps corners as hardware with 8 bits does, and the two must agree on every shared edge.
    let has_all = !needs.contains(&vk::FALSE)
        && limits.sub_pixel_precision_bits == 8
        && limits.max_per_stage_descriptor_samplers >= SAMPLERS_WANTED + 2
        && subgroups.supported_operations.contains(vk::SubgroupFeatureFlags::ARITHMETIC);
    let up_to_8 = vk::SampleCountFlags::from_raw(if has_all { 0b1111 } else { 0 });
    let indexing = [
        features_12.runtime_descriptor_array,
        features_12.descriptor_binding_variable_descriptor_count,
        features_12.shader_sampled_image_array_non_uniform_indexing,
    ];
    let room = [
        limits.max_per_stage_descriptor_samplers,
        limits.max_per_stage_descriptor_sampled_images,
        limits.max_per_stage_resources,
        limits.max_descriptor_set_samplers,
        limits.max_descriptor_set_sampled_images,
    ];
    // The other sets take fewer than 16 descriptors.
    let table_len = room.into_iter().fold(1 << 16, u32::min).saturating_sub(16);
    (
        up_to_8 & limits.sampled_image_integer_sample_counts & limits.sampled_image_depth_sample_counts,
        (has_all && !indexing.contains(&vk::FALSE) && table_len >= 1000).then_some(table_len),
    )
}

/// The fastest kind of device that will do, among those that `wanted` names by index or by part of the name.
pub fn choose(instance: &Instance, wanted: Option<&str>) -> Result<Adapter> {
    let adapters = adapters(instance)?;
    let listed = adapters.iter().enumerate().map(|(index, adapter)| match adapter.lacks {
        Some(need) => format!("{index} {} (lacks {need})", adapter.name),
        None => format!("{index} {}", adapter.name),
    });
    let listed = listed.collect::<Vec<_>>().join(", ");
    let is_wanted = |index: usize, adapter: &Adapter| match wanted.map(|wanted| (wanted, wanted.parse::<usize>())) {
        None => true,
        // A larger number is part of a name, such as 4090.
        Some((_, Ok(number))) if number < 16 => number == index,
        Some((name, _)) => adapter.name.to_lowercase().contains(&name.to_lowercase()),
    };
    let usable = adapters
        .into_iter()
        .enumerate()
        .filter(|(index, adapter)| adapter.lacks.is_none() && is_wanted(*index, adapter));
    let best = usable.map(|(_, adapter)| adapter).min_by_key(|adapter| match adapter.properties.device_type {
        vk::PhysicalDeviceType::DISCRETE_GPU => 0,
        vk::PhysicalDeviceType::INTEGRATED_GPU => 1,
        vk::PhysicalDeviceType::CPU => 3,
        _ => 2,
    });
    best.ok_or_else(|| {
        Error::NoDevice(match wanted {
            Some(wanted) => format!("no usable Vulkan device matches {wanted:?}; pass one of: {listed}"),
            None => format!("no Vulkan device will do: {listed}; {INSTALL_A_DRIVER}"),
        })
    })
}
