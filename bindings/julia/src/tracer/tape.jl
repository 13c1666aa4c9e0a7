# The operations that a function has done so far.
#
# A traced value is a constant, a `Step`, or made of those (see values.jl). A step either varies
# with the elements, or is uniform: the host computes it anew for each statement, as it does a
# captured variable. What a uniform step decides, such as a branch, is pinned, and a trace holds
# only while its pins and the types of its steps do.

"`f(arguments...)`, where each argument is a constant or an earlier step."
mutable struct Step
    const number::Int
    const type::Type
    const f::Any
    const arguments::Vector{Any}
    const varies::Bool
    const inputs::UInt64 # a bit for each of the first 64 inputs that it is computed from
    value::Any           # of a uniform step, while it is being traced
end

# Operations that are no function of Base's. Only the first two are the host's.

"The statement's function, or one of its arguments."
struct Input
    number::Int
end

"Fails unless its two arguments are the same."
struct Pin end

"One of the numbers that a record is made of, counted as by `leaves`."
struct Field
    number::Int
end

"An element of a captured array, at the indices that follow it."
struct Gather end

"The first argument, but a fault where the second is not 0."
struct Assert end

"The bits of a number as another type."
struct Bitcast end

"A complex number of two parts."
struct Parts end

"One side of a branch, or several that have met again. See paths.jl."
mutable struct Path
    const parent::Union{Path,Nothing}
    const condition::Any # given the parent
    const depth::Int
    const members::Vector{Path}
    sibling::Union{Path,Nothing}
    has_thrown::Bool
end

Path(parent::Path, @nospecialize(condition), members::Vector{Path} = Path[]) =
    Path(parent, condition, parent.depth + 1, members, nothing, false)

"A call that is being traced. It has no method yet, or none at all if it is built in."
mutable struct Call
    const arguments::Vector{Any} # the function comes first
    method::Union{Method,Nothing}
end

mutable struct Tape
    const world::UInt
    const steps::Vector{Step}
    const known::IdDict{Any,Step}        # by operation and arguments, so equal steps are shared
    const throws::Vector{Pair{Any,Int32}} # where it throws, and the code of each place
    const calls::Vector{Call}
    const verdicts::Vector{Any}          # see `narrow!`
    const root::Path
    path::Path
    statements::Int
end

function Tape(world::UInt)
    root = Path(nothing, true, 0, Path[], nothing, false)
    return Tape(world, Step[], IdDict(), [], Call[], [], root, root, 0)
end

"Why a function cannot be traced."
struct Untranslatable <: Exception
    cause::String
end

@noinline refuse(cause::String) = throw(Untranslatable(cause))

const ENDLESS = "has a loop or recursion whose length is not fixed, or is too long for one kernel"
const MAX_STEPS = 2 * Raw.IXV_MAX_NODES

varies(@nospecialize(x))::Bool = x isa Step && x.varies
present(@nospecialize(x)) = x isa Step ? x.value : x

function add_step!(
    tape::Tape,
    @nospecialize(T::Type),
    @nospecialize(f),
    arguments::Vector{Any},
    varying::Bool,
)::Step
    key = f
    for x in arguments
        key = Pair{Any,Any}(key, x)
    end
    step = get(tape.known, key, nothing)
    step === nothing || return step
    length(tape.steps) < MAX_STEPS || refuse(ENDLESS)
    inputs = f isa Input && varying ? UInt64(1) << (f.number - 1) : UInt64(0)
    for x in arguments
        x isa Step && (inputs |= x.inputs)
    end
    step = Step(length(tape.steps) + 1, T, f, arguments, varying, inputs, nothing)
    push!(tape.steps, step)
    return tape.known[key] = step
end

"A step of the kernel."
varying!(tape::Tape, @nospecialize(T::Type), @nospecialize(f), @nospecialize(arguments...))::Step =
    add_step!(tape, T, f, Any[arguments...], true)

"A step of the host, which gives `value` now. It is a constant if its type leaves no choice."
function uniform!(tape::Tape, @nospecialize(value), @nospecialize(f), arguments::Vector{Any})
    step = add_step!(tape, Core.Typeof(value), f, arguments, false)
    step.value = value
    return value isa Type || Base.issingletontype(typeof(value)) ? value : step
end

"The present value of a uniform step, which the trace depends on from now on."
function pinned!(tape::Tape, @nospecialize(x))
    x isa Step || return x
    x.varies && refuse("needs a constant where the value depends on the elements")
    add_step!(tape, Nothing, Pin(), Any[x, x.value], false)
    return x.value
end

"What a call gives if it throws wherever it is reached."
struct Thrown end

"Call a function on the host, now and for each statement. `reads` says that it reads mutable state."
function on_host!(tape::Tape, @nospecialize(f), arguments::Vector{Any}, reads::Bool = false)
    value = try
        Base.invokelatest(f, Any[present(x) for x in arguments]...)
    catch failure
        failure isa InterruptException && rethrow()
        reads && refuse("reads something that is not defined")
        foreach(x -> pinned!(tape, x), arguments)
        return throw!(tape, string(nameof(typeof(failure))))
    end
    return reads || any(x -> x isa Step, arguments) ? uniform!(tape, value, f, arguments) : value
end

negated!(tape::Tape, @nospecialize(a)) =
    a isa Bool ? !a : a.f === (!) ? a.arguments[1] : varying!(tape, Bool, !, a)

both!(tape::Tape, @nospecialize(a), @nospecialize(b)) =
    a === true || b === false ? b : b === true || a === false ? a : varying!(tape, Bool, &, a, b)

either!(tape::Tape, @nospecialize(a), @nospecialize(b)) =
    a === false || b === true ? b : b === false || a === true ? a : varying!(tape, Bool, |, a, b)

"`ifelse` of two numbers of the type `T`."
function select!(tape::Tape, T::DataType, condition, a, b)
    @nospecialize
    condition isa Bool && return condition ? a : b
    T === Bool && b === false && return both!(tape, condition, a)
    T === Bool && a === true && return either!(tape, condition, b)
    if varies(condition) && condition.f === (!)
        return select!(tape, T, condition.arguments[1], b, a)
    end
    return varying!(tape, T, ifelse, condition, a, b)
end
