//! The kinds of diagnostic, with the names that they have in JSON.

macro_rules! kinds {
    (
        errors_and_warnings { $($(#[$doc:meta])* $kind:ident = $name:literal,)+ }
        notes { $($(#[$note_doc:meta])* $note:ident = $note_name:literal,)+ }
        cautions { $($(#[$caution_doc:meta])* $caution:ident = $caution_name:literal,)+ }
    ) => {
        /// What a [`Diagnostic`](crate::Diagnostic) is about. A warning keeps its kind when
        /// [`strict`](crate::Options::strict) makes it an error.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum DiagnosticKind {
            $($(#[$doc])* $kind,)+
            $($(#[$note_doc])* $note,)+
            $($(#[$caution_doc])* $caution,)+
        }

        impl DiagnosticKind {
            pub(crate) const ALL: &[Self] = &[$(Self::$kind,)+ $(Self::$note,)+ $(Self::$caution,)+];

            /// The name for reports, such as `not-found`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => $name,)+
                    $(Self::$note => $note_name,)+
                    $(Self::$caution => $caution_name,)+
                }
            }

            /// Whether it is advice on valid input, which is no error under [`strict`](crate::Options::strict).
            pub const fn is_note(self) -> bool {
                matches!(self, $(Self::$note)|+) || self.is_caution()
            }

            /// Whether it is a note that something is lost or guessed, which a terminal shows as a warning.
            pub(crate) const fn is_caution(self) -> bool {
                matches!(self, $(Self::$caution)|+)
            }
        }
    };
}

kinds! {
    errors_and_warnings {
        // Errors.
        /// A file, or something in one that was asked for by name, does not exist.
        NotFound = "not-found",
        /// The system could not read or write a file.
        Io = "io",
        /// A file lies outside [`Options::root`](crate::Options::root), or its path is absolute or a URL.
        OutsideRoot = "outside-root",
        /// A file is of a kind or a version, or needs an extension, that this release does not read.
        Unsupported = "unsupported",
        /// A file is truncated, or its bytes are not those that were written.
        Damaged = "damaged",
        /// Text does not keep to the grammar of its format.
        Syntax = "syntax",
        /// An index or an offset refers to something that does not exist.
        OutOfRange = "out-of-range",
        /// A value breaks another rule of its format.
        Invalid = "invalid",
        /// A source passes one of the limits on size.
        Limit = "limit",
        /// An output would replace a source, a pack or another output.
        Overwrite = "overwrite",
        /// The command line or the environment asks for something that cannot be done.
        Usage = "usage",
        /// A pack is over its budget.
        Budget = "budget",
        /// The cooker failed by a fault of its own.
        Bug = "bug",
        /// The caller [cancelled](crate::Progress::cancel) the cook.
        Cancelled = "cancelled",

        // Warnings about files and images.
        /// JSON is not plain UTF-8.
        Encoding = "encoding",
        /// A path differs from its file's in letter case, or in how accents are stored.
        PathCase = "path-case",
        /// A URI has backslashes.
        PathBackslash = "path-backslash",
        /// A file is not at its path, and one of its name lies beside the source.
        PathBeside = "path-beside",
        /// An image is missing, and a checkerboard stands in or a lesser map is left out.
        MissingImage = "missing-image",
        /// A texture's fallback image stands in for its preferred one.
        FallbackImage = "fallback-image",
        /// A checkerboard stands in for an image that cannot be decoded.
        UnreadableImage = "unreadable-image",
        /// An image is shrunk to the size that GPUs allow.
        OversizedImage = "oversized-image",
        /// The scene shows no mesh.
        NothingToDraw = "nothing-to-draw",
        /// The cache cannot be used.
        Cache = "cache",
        /// The settings have no budget, or one that matches no pack.
        UnusedBudget = "unused-budget",

        // Warnings about glTF's container and JSON.
        /// A GLB's header gives the wrong length.
        GlbLength = "glb-length",
        /// A GLB's chunk is not padded to four bytes.
        GlbPadding = "glb-padding",
        /// JSON is padded with zero bytes.
        JsonPadding = "json-padding",
        /// JSON has a comma before a closing brace.
        JsonComma = "json-comma",
        /// JSON has a comment.
        JsonComment = "json-comment",
        /// A property is null.
        JsonNull = "json-null",
        /// JSON has NaN or infinity.
        JsonNan = "json-nan",
        /// A string has a backslash that escapes nothing.
        JsonEscape = "json-escape",
        /// A string has a control character that is not escaped.
        JsonControl = "json-control",
        /// A string has half of a surrogate pair.
        JsonSurrogate = "json-surrogate",
        /// An index is -1.
        NegativeIndex = "negative-index",
        /// The file does not state its version of glTF.
        NoVersion = "no-version",
        /// An optional extension that changes the picture is ignored.
        IgnoredExtension = "ignored-extension",

        // Warnings about nodes, lights and cameras.
        /// The default scene does not exist.
        DefaultScene = "default-scene",
        /// A list names a node twice.
        RepeatedNode = "repeated-node",
        /// A node has several parents.
        TwoParents = "two-parents",
        /// A scene lists a node that has a parent.
        NotARoot = "not-a-root",
        /// A node has both a matrix and a translation, rotation or scale.
        MatrixAndTrs = "matrix-and-trs",
        /// A node's matrix is not affine.
        ProjectiveMatrix = "projective-matrix",
        /// A rotation is not of unit length.
        RotationLength = "rotation-length",
        /// The colours of instances are ignored.
        InstanceColor = "instance-color",
        /// A light of an unknown type is left out.
        LightType = "light-type",
        /// A light's value is clamped.
        LightValue = "light-value",
        /// A camera that cannot see is left out.
        ImpossibleCamera = "impossible-camera",
        /// A camera's impossible distance or aspect ratio is replaced.
        CameraValue = "camera-value",

        // Warnings about meshes and skins.
        /// An accessor is not aligned to the size of its components.
        Misaligned = "misaligned",
        /// The declared bounds of positions are absent or wrong.
        Bounds = "bounds",
        /// A primitive without positions is left out.
        NoPositions = "no-positions",
        /// A primitive with nothing to draw is left out.
        EmptyPrimitive = "empty-primitive",
        /// The last indices do not make a whole triangle or line.
        SpareIndices = "spare-indices",
        /// A strip uses primitive restart.
        PrimitiveRestart = "primitive-restart",
        /// An attribute has another count than the positions.
        AttributeCount = "attribute-count",
        /// Integer colours or weights are not marked as normalized.
        NotNormalized = "not-normalized",
        /// A normal is zero or NaN.
        ZeroNormal = "zero-normal",
        /// A tangent is zero or NaN.
        ZeroTangent = "zero-tangent",
        /// A texture coordinate is not finite.
        NanUv = "nan-uv",
        /// A morph target's delta is not finite.
        NanMorph = "nan-morph",
        /// A material reads a UV set that its mesh lacks.
        NoUvs = "no-uvs",
        /// A skin has no joints.
        NoJoints = "no-joints",
        /// A joint is not in the scene.
        JointOutside = "joint-outside",
        /// A skinned primitive has no joints or weights.
        NoWeights = "no-weights",
        /// A vertex has no weight.
        ZeroWeights = "zero-weights",
        /// A vertex's weights do not add up to 1.
        WeightSum = "weight-sum",
        /// More joints move a vertex than a pack can hold.
        ManyJoints = "many-joints",

        // Warnings about materials.
        /// A colour has three numbers for four, or four for three.
        ColorLength = "color-length",
        /// A material's texture slot names no texture.
        NoTexture = "no-texture",
        /// A texture has no image in a supported format.
        NoImage = "no-image",
        /// A sampler has a filter or a wrap mode that glTF lacks.
        SamplerValue = "sampler-value",

        // Warnings about animation.
        /// A sampler has no keys.
        NoKeys = "no-keys",
        /// A channel moves something that does not exist.
        ChannelRange = "channel-range",
        /// A channel moves a property that cannot be animated.
        ChannelTarget = "channel-target",
        /// A channel moves morph targets that its mesh lacks.
        ChannelMorphs = "channel-morphs",
        /// A channel's values do not fit the property that its pointer names.
        PointerType = "pointer-type",
        /// Two channels move one property.
        RepeatedChannel = "repeated-channel",

        // Warnings about OBJ, MTL, PLY, STL and scene files.
        /// A line starts with an unknown word, and is skipped.
        UnknownWord = "unknown-word",
        /// A path with spaces is not in quotes.
        UnquotedPath = "unquoted-path",
        /// Free-form curves and surfaces are left out.
        FreeForm = "free-form",
        /// A face or a line has too few corners.
        FewCorners = "few-corners",
        /// A face names normals or texture coordinates, and the file has none.
        AbsentList = "absent-list",
        /// A material library is missing.
        NoMtl = "no-mtl",
        /// No library defines a material.
        NoMaterial = "no-material",
        /// A material's value cannot be read.
        MtlValue = "mtl-value",
        /// A material's map is not supported.
        MtlMap = "mtl-map",

        // Warnings about FBX, characters and conventions.
        /// An FBX file breaks a rule of its format, and is read as it was most likely meant.
        FbxRepair = "fbx-repair",
        /// Another file's clip moves a joint that the rig lacks, or does not fit the rig.
        UnmatchedJoint = "unmatched-joint",
        /// A setting for clips cannot be followed.
        ClipSetting = "clip-setting",
        /// An artist's levels of detail or colliders cannot be taken as they are.
        BrokenConvention = "broken-convention",
    }
    // What passed `--strict` in a release must go on passing it, so new advice on such input belongs here.
    notes {
        /// The file has several scenes, and only its default one is cooked.
        OtherScenes = "other-scenes",
        /// A vertex attribute has no place in a pack, and is left out.
        UnusedAttribute = "unused-attribute",
        /// glTF cannot hold something that the pack has, so the export leaves it out or changes it.
        NotExported = "not-exported",
        /// A statement of an OBJ or MTL file, or a part of a PLY or STL file, has no place in a pack, and is ignored.
        IgnoredStatement = "ignored-statement",
        /// A link to a folder is not followed, since it leads in a circle or out of the input.
        SkippedLink = "skipped-link",
        /// A folder has files of a kind that it cooks only under [`include`](crate::Options::include).
        NotIncluded = "not-included",
        /// A folder's packs repeat images that could be stored once.
        RepeatedImages = "repeated-images",
        /// A model's own settings do not apply, since it is cooked as a part of a level.
        LostOverride = "lost-override",
        /// An override or a texture's settings match nothing.
        UnusedOverride = "unused-override",
        /// A pack cannot be pruned, now or later.
        NotPruned = "not-pruned",
        /// An FBX file has something that a pack cannot hold.
        LeftOut = "left-out",
        /// Another file's clips leave some of the rig's joints at rest, or take the place of clips of its own.
        AddedClips = "added-clips",
        /// A model has an artist's levels of detail or colliders, and the setting that takes them as such is off.
        UnusedConvention = "unused-convention",
    }
    // These deserve a warning, but the input that they are about passed `--strict` in a release.
    cautions {
        /// A material that would be wholly clear is made opaque.
        InvisibleMaterial = "invisible-material",
        /// Coordinates are too far from the origin for 32-bit numbers to keep their shape.
        LostPrecision = "lost-precision",
        /// Content from a later version of glTF is left out.
        DraftContent = "draft-content",
        /// An entity plays a clip that moves nothing that is drawn.
        UnseenClip = "unseen-clip",
    }
}
