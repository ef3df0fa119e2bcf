"""A hermetic rule that cooks one source into a pack."""

def _firecook_pack_impl(ctx):
    pack = ctx.actions.declare_file(ctx.label.name + ".pack")
    args = ctx.actions.args()
    args.add(ctx.file.src)
    args.add("-o", pack)

    # Bazel is the cache, and no settings are looked for above the source: the action reads only what it declares.
    args.add("--no-cache")
    if ctx.file.config:
        args.add("--config", ctx.file.config)
    else:
        args.add("--no-config")
    args.add_all(ctx.attr.flags)

    # The program is an input like any other and the environment is empty, so every machine computes the same key.
    ctx.actions.run(
        executable = ctx.executable.firecook,
        arguments = [args],
        inputs = [ctx.file.src] + ctx.files.data + ctx.files.config,
        outputs = [pack],
        env = {},
        mnemonic = "Firecook",
        progress_message = "Cooking %{label}",
    )
    return [DefaultInfo(files = depset([pack]), runfiles = ctx.runfiles([pack]))]

firecook_pack = rule(
    implementation = _firecook_pack_impl,
    doc = "Cooks `src` into NAME.pack.",
    attrs = {
        "src": attr.label(
            doc = "The model, scene file or sky.",
            allow_single_file = True,
            mandatory = True,
        ),
        "data": attr.label_list(
            doc = "Every buffer, texture and model that `src` names. The sandbox hides any that is left out.",
            allow_files = True,
        ),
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
    },
)
