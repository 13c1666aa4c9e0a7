# Traced values that are more than one number.

"A tuple or struct with a field that is no constant, or any mutable one that the function has made."
mutable struct Struct
    const type::DataType
    const fields::Vector{Any}
    const path::Path # where it was made
end

"`condition ? yes : no`. Most variables are dead where branches meet, so it waits until it is read."
mutable struct Choice
    const condition::Any
    const yes::Any
    const no::Any
    result::Any
end

"Values that no one select can choose between, such as a number and `nothing`, by their conditions."
struct Cases
    conditions::Vector{Any}
    values::Vector{Any}
end

"A test such as `x === nothing`, whose `answers` are one for each of the cases."
struct Verdict
    result::Step
    cases::Cases
    answers::Vector{Bool}
end

"A variable or field with no value."
struct Undefined end

type_of(@nospecialize(x))::Type = x isa Union{Step,Struct} ? x.type : Core.Typeof(x)
plain_type(@nospecialize(x))::DataType = type_of(x) <: Type ? typeof(x) : type_of(x)
is_constant(@nospecialize(x))::Bool = !(x isa Union{Step,Struct,Choice,Cases,Undefined})

"Makes a `T` of its fields. A primitive type has one, which is its bits."
struct Construct
    type::DataType
end

function ((; type)::Construct)(@nospecialize(fields...))
    isprimitivetype(type) && return Core.bitcast(type, fields[1])
    all = Any[fields...]
    return ccall(:jl_new_structv, Any, (Any, Ptr{Any}, UInt32), type, all, length(all))
end

function new!(tape::Tape, T::DataType, fields::Vector{Any})
    if T <: Element
        return any(varies, fields) ? varying!(tape, T, Parts(), fields...) :
               on_host!(tape, Construct(T), fields)
    end
    !ismutabletype(T) && all(is_constant, fields) && return Construct(T)(fields...)
    while length(fields) < fieldcount(T)
        push!(fields, Undefined())
    end
    return Struct(T, fields, tape.path)
end

part_count(T::DataType)::Int = isprimitivetype(T) ? 1 : fieldcount(T)

"Field `k` of a value, or the bits of a primitive one."
function part!(tape::Tape, @nospecialize(x), k::Int)
    x isa Struct && return defined!(tape, x.fields[k])
    T = plain_type(x)
    isprimitivetype(T) && return on_host!(tape, Core.bitcast, Any[storage_type(T), x])
    if varies(x)
        return x.f isa Parts ? x.arguments[k] : varying!(tape, real(T), k == 1 ? real : imag, x)
    end
    is_fixed = isconst(T, k) || T <: Union{Type,Core.TypeName,TypeVar}
    return on_host!(tape, getfield, Any[x, k], !is_fixed)
end

parts!(tape::Tape, @nospecialize(x))::Vector{Any} =
    Any[part!(tape, x, k) for k in 1:part_count(plain_type(x))]

"The numbers that a storable value is made of."
function leaves!(tape::Tape, @nospecialize(x), found::Vector{Any} = Any[])::Vector{Any}
    plain_type(x) <: Element && return push!(found, x)
    foreach(part -> leaves!(tape, part, found), parts!(tape, x))
    return found
end

"A step that gives a record, as a struct of steps that each give a number."
function unpacked!(tape::Tape, step::Step, T::DataType = step.type, count::Ref{Int} = Ref(0))
    step.type <: Element && return step
    T <: Element && return varying!(tape, T, Field(count[] += 1), step)
    if isprimitivetype(T) && storage_type(T) === nothing
        refuse("takes a $T, which is too wide for a kernel")
    end
    types = isprimitivetype(T) ? (storage_type(T),) : fieldtypes(T)
    return new!(tape, T, Any[unpacked!(tape, step, part, count) for part in types])
end

is_uniform(@nospecialize(x))::Bool =
    x isa Struct ? !ismutabletype(x.type) && all(is_uniform, x.fields) :
    x isa Step ? !x.varies : is_constant(x)

"A uniform value as one step or constant."
function whole!(tape::Tape, @nospecialize(x))
    is_uniform(x) || refuse("needs a constant where the value depends on the elements")
    x isa Struct || return x
    return on_host!(tape, Construct(x.type), Any[whole!(tape, field) for field in x.fields])
end

constant!(tape::Tape, @nospecialize(x)) = pinned!(tape, whole!(tape, x))

choice(@nospecialize(condition), @nospecialize(yes), @nospecialize(no)) =
    yes === no ? yes : Choice(condition, yes, no, nothing)

"A value that is no `Choice`."
function settled!(tape::Tape, @nospecialize(x))
    x isa Choice || return x
    if x.result === nothing
        yes, no = settled!(tape, x.yes), settled!(tape, x.no)
        x.result = Some{Any}(chosen!(tape, x.condition, yes, no))
    end
    return x.result.value
end

"The value of a variable or field. Where it has none, reading it throws."
function defined!(tape::Tape, @nospecialize(x))
    x = settled!(tape, x)
    x isa Undefined && refuse("reads something that is not defined")
    k = x isa Cases ? findfirst(value -> value isa Undefined, x.values) : nothing
    k === nothing && return x
    note_throw!(tape, x.conditions[k], "UndefVarError")
    return cases(deleteat!(copy(x.conditions), k), deleteat!(copy(x.values), k))
end

cases(conditions::Vector{Any}, values::Vector{Any}) =
    length(values) == 1 ? values[1] : Cases(conditions, values)

function can_blend(@nospecialize(a), @nospecialize(b))::Bool
    a === b && return true
    (a isa Cases || b isa Cases) && return false
    T = plain_type(a)
    (T === plain_type(b) && !ismutabletype(T) && !(T <: Type)) || return false
    return !isprimitivetype(T) || storage_type(T) !== nothing
end

function blended!(tape::Tape, @nospecialize(condition), @nospecialize(a), @nospecialize(b))
    a === b && return a
    T = plain_type(a)
    T <: Element && return select!(tape, T, condition, a, b)
    yes, no = (x isa Struct ? x.fields : parts!(tape, x) for x in (a, b))
    return Struct(T, Any[choice(condition, yes[k], no[k]) for k in eachindex(yes)], tape.path)
end

function chosen!(tape::Tape, @nospecialize(condition), @nospecialize(yes), @nospecialize(no))
    can_blend(yes, no) && return blended!(tape, condition, yes, no)
    conditions, values = Any[], Any[]
    for (side, x) in Pair{Any,Any}[condition => yes, negated!(tape, condition) => no]
        own = x isa Cases ? x : Cases(Any[true], Any[x])
        for (given, value) in zip(own.conditions, own.values)
            holds, k = both!(tape, side, given), findfirst(known -> can_blend(known, value), values)
            if k === nothing
                push!(conditions, holds)
                push!(values, value)
            else
                values[k] = blended!(tape, conditions[k], values[k], value)
                conditions[k] = either!(tape, conditions[k], holds)
            end
        end
    end
    return cases(conditions, values)
end

"Where `condition` is known to be `truth`, drop the cases of the variables that this rules out."
function narrow!(tape::Tape, variables::Vector{Any}, condition::Step, truth::Bool)::Nothing
    if condition.f === (!) || condition.f === (~)
        narrow!(tape, variables, condition.arguments[1], !truth)
    end
    verdicts = filter(verdict -> verdict.result === condition, tape.verdicts)
    for verdict::Verdict in verdicts, (k, x) in enumerate(variables)
        x isa Choice && x.result !== nothing && (x = x.result.value)
        x === verdict.cases || continue
        kept = verdict.answers .== truth
        variables[k] = cases(x.conditions[kept], x.values[kept])
    end
    return nothing
end
