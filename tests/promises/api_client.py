"""Writes a Rust program that uses the whole public API of some crates, from the JSON that rustdoc makes of them.

It calls every function with the types that it takes and returns, names every field, variant and constant with its
type, matches exhaustively wherever a user may, and requires every trait that each type has. It is only compiled, so the
compiler decides whether a later API still takes it. Whatever this writer does not understand is an error.
"""

from collections.abc import Iterator
from typing import Any

Json = Any

# rustdoc gives the private module that defines an item. These are the public modules of those that the API mentions.
PUBLIC_MODULES = {
    "std::io::error": "std::io",
    "std::iter::traits::iterator": "std::iter",
    "std::iter::traits::exact_size": "std::iter",
    "std::iter::traits::double_ended": "std::iter",
    "std::iter::traits::collect": "std::iter",
    "std::ops::range": "std::ops",
    "std::ops::deref": "std::ops",
    "std::panic::unwind_safe": "std::panic",
    "bytemuck::pod": "bytemuck",
    "bytemuck::zeroable": "bytemuck",
    "raw_window_handle::borrowed": "raw_window_handle",
    "raw_window_handle": "fireplay::raw_window_handle",
}
# A program cannot name these.
UNNAMEABLE_TRAITS = {"Drop", "Freeze", "StructuralPartialEq", "UnsafeUnpin"}


class Crate:
    def __init__(self, document: Json, ours: list[str]) -> None:
        self.index, self.paths, self.ours = document["index"], document["paths"], ours
        self.root = self.index[str(document["root"])]
        self.self_type = ""

    def item(self, identifier: int) -> Json:
        return self.index[str(identifier)]

    def statements(self) -> Iterator[str]:
        for use in (self.item(identifier)["inner"]["use"] for identifier in self.root["inner"]["module"]["items"]):
            path = f"{self.root['name']}::{use['name']}"
            yield f"use {path} as _;"
            if str(use["id"]) in self.index:
                yield from self.use_item(path, self.item(use["id"]))

    def use_item(self, path: str, item: Json) -> Iterator[str]:
        ((kind, inner),) = item["inner"].items()
        if kind == "function":
            yield self.call(path, inner, [])
        elif kind == "constant":
            yield f"const _: {self.type(inner['type'])} = {path};"
        elif kind in ("type_alias", "struct", "enum"):
            names, clauses = self.generics([inner["generics"]])
            self.self_type = f"{path}<{', '.join(names)}>"
            head = f"fn CHECK<{', '.join(names)}>(value: &{self.self_type}) where {', '.join(clauses)}"
            if kind == "type_alias":
                yield f"{head} {{ is::<{self.type(inner['type'])}>(Exactly::of(value)); }}"
                return
            is_open = "non_exhaustive" in item["attrs"]
            use = self.use_struct if kind == "struct" else self.use_enum
            yield from use(path, head, inner, is_open)
            for identifier in inner["impls"]:
                yield from self.use_impl(self.item(identifier)["inner"]["impl"], inner["generics"])
        else:
            raise NotImplementedError(f"{path} is a {kind}")

    def pattern(self, path: str, shape: Json, is_open: bool) -> tuple[str, str]:
        """A pattern that binds each public field of a struct or a variant, and statements that require their types."""
        if isinstance(shape, str):
            return (f"{path} {{ .. }}" if is_open else path), ""
        ((form, inner),) = shape.items()
        identifiers = inner if form == "tuple" else inner["fields"]
        is_open |= None in identifiers if form == "tuple" else inner["has_stripped_fields"]
        fields = [self.item(identifier) for identifier in identifiers if identifier is not None]
        types = " ".join(f"is::<{self.type(f['inner']['struct_field'])}>(Exactly::of(_{f['name']}));" for f in fields)
        if form == "tuple" and not is_open:
            return f"{path}({', '.join('_' + field['name'] for field in fields)})", types
        bindings = [f"{field['name']}: _{field['name']}" for field in fields] + [".."] * is_open
        return f"{path} {{ {', '.join(bindings)} }}", types

    def use_struct(self, path: str, head: str, inner: Json, is_open: bool) -> Iterator[str]:
        pattern, types = self.pattern(path, inner["kind"], is_open)
        yield f"{head} {{ let {pattern} = value; {types} }}"

    def use_enum(self, path: str, head: str, inner: Json, is_open: bool) -> Iterator[str]:
        arms = []
        for variant in map(self.item, inner["variants"]):
            name, details = f"{path}::{variant['name']}", variant["inner"]["variant"]
            arms.append(
                "{} => {{ {} }}".format(*self.pattern(name, details["kind"], "non_exhaustive" in variant["attrs"]))
            )
            if details["discriminant"]:
                yield f"const _: () = assert!({name} as isize == {details['discriminant']['value']});"
        arms += ["_ => {}"] * is_open
        yield f"{head} {{ match value {{ {' '.join(arms)} }} }}"

    def use_impl(self, block: Json, type_generics: Json) -> Iterator[str]:
        if block["blanket_impl"] or block["is_negative"] or (block["trait"] or {}).get("path") in UNNAMEABLE_TRAITS:
            return
        self.self_type = owner = self.type(block["for"]).replace("'_", "'own")
        own_lifetime = {"params": [{"name": "'own", "kind": {}}], "where_predicates": []}
        outer = [own_lifetime, type_generics, block["generics"]]
        members = list(map(self.item, block["items"]))
        if block["trait"]:
            parameters, clauses = self.generics(outer)
            types = [
                f"{m['name']} = {self.type(m['inner']['assoc_type']['type'])}"
                for m in members
                if "assoc_type" in m["inner"]
            ]
            lifetimes = ", ".join(name for name in parameters if name.startswith("'"))
            requires = f"fn requires<{lifetimes}{', ' * bool(lifetimes)}X: {self.path(block['trait'], types)}>() {{}}"
            call = f"requires::<{owner}>();"
            yield f"fn CHECK<{', '.join(parameters)}>() where {', '.join(clauses)} {{ {requires} {call} }}"
            return
        for member in members:
            ((kind, inner),) = member["inner"].items()
            if kind == "function":
                yield self.call(f"<{owner}>::{member['name']}", inner, outer)
            elif kind == "assoc_const":
                parameters, _ = self.generics(outer)
                value = f"Exactly::of(&const {{ <{owner}>::{member['name']} }})"
                yield f"fn CHECK<{', '.join(parameters)}>() {{ is::<{self.type(inner['type'])}>({value}); }}"
            else:
                raise NotImplementedError(f"{owner}::{member['name']} is a {kind}")

    def call(self, path: str, function: Json, outer: list[Json]) -> str:
        """A function with the same signature that calls it, so that elided lifetimes are found in the same way."""
        inputs, output = function["sig"]["inputs"], function["sig"]["output"]
        parameters, clauses = self.generics([*outer, function["generics"]])
        types = [self.type(parameter_type) for _, parameter_type in inputs]
        returned = self.type(output) if output else "()"
        if inputs and inputs[0][0] == "self" and types[0].startswith("&"):
            # A free function has no `self` to take the lifetime of its result from.
            parameters.insert(0, "'this")
            types[0] = "&'this " + types[0][1:]
            returned = returned.replace("'_", "'this").replace("& ", "&'this ")
        arguments = ", ".join(f"a{nth}: {name}" for nth, name in enumerate(types))
        head = (
            f"{'const ' * function['header']['is_const']}fn CHECK<{', '.join(parameters)}>({arguments}) -> {returned}"
        )
        return f"{head} where {', '.join(clauses)} {{ {path}({', '.join(f'a{nth}' for nth in range(len(types)))}) }}"

    def generics(self, all_generics: list[Json]) -> tuple[list[str], list[str]]:
        """The names of the parameters, lifetimes first, and their bounds as clauses."""
        names, clauses = [], []
        for generics in all_generics:
            for parameter in generics["params"]:
                details = parameter["kind"].get("type", {})
                if not details.get("is_synthetic"):
                    names.append(parameter["name"])
                    clauses += [f"{parameter['name']}: {self.bounds(details['bounds'])}"] if details else []
            for bound in (predicate["bound_predicate"] for predicate in generics["where_predicates"]):
                clauses.append(f"{self.type(bound['type'])}: {self.bounds(bound['bounds'])}")
        return sorted(dict.fromkeys(names), key=lambda name: not name.startswith("'")), clauses

    def bounds(self, bounds: list[Json]) -> str:
        def bound(kind: str, inner: Json) -> str:
            if kind == "use":
                return f"use<{', '.join(name for captured in inner for name in captured.values())}>"
            return str(inner) if kind == "outlives" else self.path(inner["trait"])

        return " + ".join(bound(kind, inner) for one in bounds for kind, inner in one.items())

    def path(self, path: Json, more: list[str] | None = None) -> str:
        *modules, name = self.paths[str(path["id"])]["path"]
        if modules[0] in self.ours:
            # Each of our crates exports all its items at its root.
            module = modules[0]
        else:
            module = "::".join(["std" if modules[0] in ("core", "alloc") else modules[0], *modules[1:]])
            while module in PUBLIC_MODULES:
                module = PUBLIC_MODULES[module]
        if call := (path["args"] or {}).get("parenthesized"):
            returned = self.type(call["output"]) if call["output"] else "()"
            return f"{name}({', '.join(map(self.type, call['inputs']))}) -> {returned}"
        given = path["args"]["angle_bracketed"] if path["args"] else {"args": [], "constraints": []}
        arguments = [argument.get("lifetime") or self.type(argument["type"]) for argument in given["args"]]
        arguments += [
            f"{one['name']} = {self.type(one['binding']['equality']['type'])}" for one in given["constraints"]
        ]
        arguments += more or []
        return f"{module}::{name}" + f"<{', '.join(arguments)}>" * bool(arguments)

    def type(self, described: Json) -> str:
        ((kind, inner),) = described.items()
        match kind:
            case "primitive":
                return str(inner)
            case "generic":
                return self.self_type if inner == "Self" else str(inner)
            case "resolved_path":
                return self.path(inner)
            case "borrowed_ref":
                return f"&{inner['lifetime'] or ''} {'mut ' * inner['is_mutable']}{self.type(inner['type'])}"
            case "slice":
                return f"[{self.type(inner)}]"
            case "array":
                return f"[{self.type(inner['type'])}; {inner['len']}]"
            case "tuple":
                return f"({''.join(self.type(member) + ',' for member in inner)})"
            case "impl_trait":
                return f"impl {self.bounds(inner)}"
        raise NotImplementedError(f"a type is a {kind}")


PRELUDE = """#![allow(warnings)]
// Nothing is coerced inside this struct, so a type must match exactly.
struct Exactly<T: ?Sized>(std::marker::PhantomData<*const T>);
impl<T: ?Sized> Exactly<T> { fn of(_: &T) -> Self { Self(std::marker::PhantomData) } }
fn is<T: ?Sized>(_: Exactly<T>) {}
"""


def client(documents: dict[str, Json]) -> str:
    """The source of a library that uses everything in the rustdoc JSON of each named crate."""
    statements = (line for document in documents.values() for line in Crate(document, list(documents)).statements())
    return PRELUDE + "".join(line.replace("fn CHECK", f"fn check_{nth}") + "\n" for nth, line in enumerate(statements))
