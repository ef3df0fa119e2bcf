"""Hermetic rules that cook one source into a pack, and a folder into a bundle or a folder of packs."""

def _cook(ctx, source, inputs, output, flags):
    args = ctx.actions.args()
    args.add(source)
    args.add("-o", output.path)

    # Bazel is the cache, and no settings are looked for above the source: the action reads only what it declares.
    args.add("--no-cache")
    if ctx.file.config:
        args.add("--config", ctx.file.config)
    else:
        args.add("--no-config")
    args.add_all(flags + ctx.attr.flags)

    # The program is an input like any other and the environment is empty, so every machine computes the same key.
    ctx.actions.run(
        executable = ctx.executable.firecook,
        arguments = [args],
        inputs = inputs + ctx.files.config,
        outputs = [output],
        env = {},
        mnemonic = "Firecook",
        progress_message = "Cooking %{label}",
    )
    return [DefaultInfo(files = depset([output]), runfiles = ctx.runfiles([output]))]

def _firecook_pack_impl(ctx):
    pack = ctx.actions.declare_file(ctx.label.name + ".pack")
    return _cook(ctx, ctx.file.src, [ctx.file.src] + ctx.files.data, pack, [])

def _firecook_kit_impl(ctx):
    folder = "/".join([part for part in [".", ctx.label.workspace_root, ctx.label.package, ctx.attr.folder] if part])
    if ctx.attr.bundle:
        return _cook(ctx, folder, ctx.files.srcs, ctx.actions.declare_file(ctx.label.name + ".pack"), ["--bundle"])

    # The shared packs are named by their content, so the output is a directory whose files Bazel learns afterwards.
    return _cook(ctx, folder, ctx.files.srcs, ctx.actions.declare_directory(ctx.label.name), ["--share"])

_COMMON_ATTRS = {
    "config": attr.label(
        doc = "A firecook.toml.",
        allow_single_file = True,
    ),
    "flags": attr.string_list(doc = "More options for firecook."),
    "firecook": attr.label(
        doc = "The program, built for the machines that run the action.",
        default = "//tools:firecook",
        allow_single_file = True,
        executable = True,
        cfg = "exec",
    ),
}

firecook_pack = rule(
    implementation = _firecook_pack_impl,
    doc = "Cooks `src` into NAME.pack.",
    attrs = _COMMON_ATTRS | {
        "src": attr.label(
            doc = "The model, scene file, image or sky.",
            allow_single_file = True,
            mandatory = True,
        ),
        "data": attr.label_list(
            doc = "Every buffer, texture and model that `src` names. The sandbox hides any that is left out.",
            allow_files = True,
        ),
    },
)

firecook_kit = rule(
    implementation = _firecook_kit_impl,
    doc = "Cooks `folder` into the directory NAME, whose packs share their images, or into the bundle NAME.pack.",
    attrs = _COMMON_ATTRS | {
        "folder": attr.string(doc = "The folder of sources, relative to the package. The default is the package's own."),
        "srcs": attr.label_list(
            doc = "Every file in it that is to be cooked or read. The sandbox hides any that is left out.",
            allow_files = True,
            mandatory = True,
        ),
        "bundle": attr.bool(doc = "Whether to make one pack."),
    },
)
