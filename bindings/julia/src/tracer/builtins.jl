# What has no method: Julia's built-in functions and intrinsics, and `new`.

struct New end
struct SplatNew end

"They give the same for the same constants, and do nothing else."
const ON_CONSTANTS =
    (:<:, :apply_type, :fieldtype, :svec, :sizeof, :_typevar, :_svec_ref, :_svec_len)

tuple!(tape::Tape, fields::Vector{Any}) =
    new!(tape, Tuple{Any[plain_type(x) for x in fields]...}, fields)

function builtin!(tape::Tape, @nospecialize(f), arguments::Vector{Any})
    f === tuple && return tuple!(tape, arguments)
    x, rest = get(arguments, 1, nothing), arguments[2:end]
    f isa New && return new!(tape, x::DataType, rest)
    f isa SplatNew && return new!(tape, x::DataType, parts!(tape, rest[1]))
    f === getfield && return getfield!(tape, x, rest[1])
    f === setfield! && return set_field!(tape, x, rest[1], rest[2])
    f === getglobal && return global!(tape, constant!(tape, x), constant!(tape, rest[1]))
    f === isdefined && return has_field!(tape, x, constant!(tape, rest[1]))
    f === typeof && return plain_type(x)
    f === nfields && return fieldcount(plain_type(x))
    f === isa && return type_of(x) <: rest[1]
    f === typeassert && return type_of(x) <: rest[1] ? x : throw!(tape, "TypeError")
    f === (===) && return same!(tape, x, rest[1])
    f === throw && return throw!(tape, "an error")
    f === Core.ifelse && return ifelse!(tape, x, rest[1], rest[2])
    f === Core._apply_iterate && return splatted!(tape, rest)
    f === invoke && rest[1] isa DataType && return through_method!(tape, x, rest[2:end], rest[1])
    f === Core.compilerbarrier && return rest[1]
    f === Core.sizeof && isbitstype(plain_type(x)) && return sizeof(plain_type(x))
    nameof(f) in ON_CONSTANTS || refuse("uses `$f`, which a kernel cannot")
    return on_host!(tape, f, Any[constant!(tape, argument) for argument in arguments])
end

function ifelse!(tape::Tape, @nospecialize(condition), @nospecialize(yes), @nospecialize(no))
    type_of(condition) === Bool || return throw!(tape, "TypeError")
    varies(condition) && return chosen!(tape, condition, yes, no)
    return pinned!(tape, condition) ? yes : no
end

field_number(T::DataType, @nospecialize(name))::Int =
    name isa Symbol ? Base.fieldindex(T, name, false) : 1 <= name <= fieldcount(T) ? name : 0

function getfield!(tape::Tape, @nospecialize(x), @nospecialize(name))
    x isa Module && return global!(tape, x, constant!(tape, name))
    T = plain_type(x)
    varies(name) && return field_at!(tape, x, name)
    k = field_number(T, constant!(tape, name))
    return k == 0 ? throw!(tape, T <: Tuple ? "BoundsError" : "an error") : part!(tape, x, k)
end

"`x[k]` of a tuple, where `k` depends on the elements."
function field_at!(tape::Tape, @nospecialize(x), k::Step)
    fields = parts!(tape, x)
    isempty(fields) && return throw!(tape, "BoundsError")
    below, above = varying!(tape, Bool, <, k, 1), varying!(tape, Bool, >, k, length(fields))
    outside = either!(tape, below, above)
    note_throw!(tape, outside, "BoundsError")
    value = fields[end]
    for at in (length(fields) - 1):-1:1
        value = chosen!(tape, varying!(tape, Bool, ==, k, at), fields[at], value)
    end
    return value
end

function set_field!(tape::Tape, @nospecialize(x), @nospecialize(name), @nospecialize(value))
    (x isa Struct && ismutabletype(x.type)) || refuse("changes something outside the function")
    k = field_number(x.type, constant!(tape, name))
    (k != 0 && type_of(value) <: fieldtype(x.type, k)) || return throw!(tape, "TypeError")
    condition = condition!(tape, tape.path, common_ancestor(tape.path, x.path))
    x.fields[k] = condition === true ? value : choice(condition, value, x.fields[k])
    return value
end

function has_field!(tape::Tape, @nospecialize(x), @nospecialize(name))
    x isa Module && return isdefined(x, name)
    k = field_number(plain_type(x), name)
    k == 0 && return false
    x isa Struct && return has_value!(tape, x.fields[k])
    return varies(x) || on_host!(tape, isdefined, Any[x, k], ismutable(present(x)) && !(x isa Type))
end

function same!(tape::Tape, @nospecialize(a), @nospecialize(b))
    a === b && return true
    T = plain_type(a)
    T === plain_type(b) || return false
    if is_uniform(a) && is_uniform(b)
        return on_host!(tape, ===, Any[whole!(tape, a), whole!(tape, b)])
    end
    ismutabletype(T) && return false
    T <: Integer && T <: Element && return varying!(tape, Bool, ==, a, b)
    if T <: Real && T <: Element
        bits = Base.uinttype(T)
        return same!(tape, bitcast!(tape, bits, a), bitcast!(tape, bits, b))
    end
    all = true
    for (x, y) in zip(parts!(tape, a), parts!(tape, b))
        all = call!(tape, &, all, call!(tape, ===, x, y))
    end
    return all
end

"`f(a..., b...)`, where `arguments` are `f`, `a` and `b`."
function splatted!(tape::Tape, arguments::Vector{Any})
    flat = Any[arguments[1]]
    for x in arguments[2:end]
        if x isa Core.SimpleVector
            append!(flat, x)
        elseif plain_type(x) <: Union{Tuple,NamedTuple}
            append!(flat, parts!(tape, x))
        else
            next = call!(tape, iterate, x)
            while next !== nothing
                next isa Thrown && return next
                next isa Cases && refuse(ENDLESS)
                push!(flat, part!(tape, next, 1))
                next = call!(tape, iterate, x, part!(tape, next, 2))
            end
        end
    end
    return call!(tape, flat)
end

function bitcast!(tape::Tape, T::DataType, @nospecialize(x))
    is_uniform(x) && return on_host!(tape, Core.bitcast, Any[T, whole!(tape, x)])
    x isa Struct && (x = part!(tape, x, 1))
    S = T <: Element ? T : storage_type(T)
    bits = type_of(x) === S ? x : varying!(tape, S, Bitcast(), S, x)
    return S === T ? bits : Struct(T, Any[bits], tape.path)
end

function intrinsic!(tape::Tape, f::Core.IntrinsicFunction, arguments::Vector{Any})
    name = string(nameof(f))
    occursin(r"^(pointer|atomic|llvmcall|cglobal|array)", name) && refuse("uses `$name`")
    name == "have_fma" && return false
    all(is_uniform, arguments) && return on_host!(tape, f, Any[whole!(tape, x) for x in arguments])
    f === Core.bitcast && return bitcast!(tape, arguments[1], arguments[2])
    plain = get(INTRINSICS, chopsuffix(name, "_fast"), nothing)
    is_known = plain !== nothing && all(is_number, arguments) && allequal(type_of.(arguments))
    return is_known ? call!(tape, plain, arguments...) : refuse("uses `$name`")
end
