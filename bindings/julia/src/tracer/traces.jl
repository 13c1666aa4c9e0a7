# Finished traces, and finding one that holds for a statement.

"An argument that is an array of `T`."
struct Varying{T} end

struct Trace
    host::Vector{Step}
    kernel::Vector{Step}
    count::Int               # no step has a higher number
    type::Any                # of the result, or nothing if it cannot be traced
    leaves::Vector{Any}      # the result's
    failure::Any             # what `failure!` gave
    tests::Int               # of indices, divisors and conversions
    explanation::String      # of why it cannot be traced
end

# The rest of the library's limits is left for the statement around the call.
const MAX_KERNEL_STEPS = Raw.IXV_MAX_NODES ÷ 2
const MAX_LOADS = 200

function trace(inputs::Vector{Any}, world::UInt)::Trace
    tape = Tape(world)
    type, leaves, failure, kernel, why = nothing, Any[], Int32(0), Step[], ""
    try
        arguments = Any[input!(tape, x, k) for (k, x) in enumerate(inputs)]
        result = one_type!(tape, call!(tape, arguments))
        leaves, failure = leaves!(tape, result), failure!(tape)
        kernel = steps_used(tape, Any[leaves..., failure])
        type = plain_type(result)
    catch problem
        problem isa Untranslatable || rethrow()
        why = explanation(tape, problem.cause)
    end
    # A trace outlives the statement, and must not keep its arrays.
    foreach(step -> step.value = nothing, tape.steps)
    host = filter(!varies, tape.steps)
    return Trace(host, kernel, length(tape.steps), type, leaves, failure, test_count(kernel), why)
end

input!(tape::Tape, @nospecialize(x), k::Int) =
    x isa Varying ? unpacked!(tape, varying!(tape, typeof(x).parameters[1], Input(k))) :
    uniform!(tape, x, Input(k), Any[])

"Branches of several types are promoted to one, as those of `ifelse` are."
function one_type!(tape::Tape, @nospecialize(result))
    result isa Thrown && refuse("always throws")
    types = Any[plain_type(x) for x in (result isa Cases ? result.values : Any[result])]
    T = Base.invokelatest(promote_type, types...)
    is_storable(T) || refuse("gives a $(Union{types...}), which an array of IxView's cannot hold")
    return result isa Cases ? one_type!(tape, call!(tape, convert, T, result)) : result
end

function steps_used(tape::Tape, results::Vector{Any})::Vector{Step}
    used = fill(false, length(tape.steps))
    use(@nospecialize(x)) = varies(x) && (used[x.number] = true)
    foreach(use, results)
    for step in Iterators.reverse(tape.steps)
        used[step.number] && foreach(use, step.arguments)
    end
    steps = tape.steps[used]
    length(steps) <= MAX_KERNEL_STEPS || refuse(ENDLESS)
    loads = count(step -> step.f isa Union{Field,Gather,Input}, steps)
    loads > MAX_LOADS && refuse("reads $loads numbers for each element, over $MAX_LOADS")
    return steps
end

"The library tests an index once for each axis that it is used on."
function test_count(steps::Vector{Step})::Int
    indices, others = Base.IdSet{Any}(), 1 # for what the function throws
    for (; f, type, arguments) in steps
        for k in 2:(f isa Gather ? length(arguments) : 0)
            push!(indices, (arguments[1], k, arguments[k]))
        end
        others += f isa Assert || f isa Union{Function,Type} && can_fault(f, type, arguments)
    end
    return length(indices) + others
end

"A call that reads mutable state, and what it gave."
struct Read
    f::Any
    arguments::Vector{Any}
    value::Any
end

world_read(world::UInt = Base.get_world_counter()) =
    Read(Base.get_world_counter, NO_ARGUMENTS, world)

const NO_ARGUMENTS = Any[]

function has_changed((; f, arguments, value)::Read)::Bool
    return try
        f(arguments...) !== value
    catch
        true
    end
end

"The value of each uniform step, by its number, or nothing if the trace does not hold."
function replay(trace::Trace, inputs::Vector{Any}, reads::Vector{Read})::Union{Vector{Any},Nothing}
    values = Vector{Any}(undef, trace.count)
    for (; number, type, f, arguments) in trace.host
        operands = Any[x isa Step ? values[x.number] : x for x in arguments]
        if f isa Pin
            operands[1] === operands[2] ? continue : return nothing
        end
        value = try
            f isa Input ? inputs[f.number] : Base.invokelatest(f, operands...)
        catch problem
            problem isa InterruptException ? rethrow() : return nothing
        end
        Core.Typeof(value) == type || return nothing
        source = get(operands, 1, nothing)
        ismutable(source) && !(source isa Type) && push!(reads, Read(f, operands, value))
        values[number] = value
    end
    return values
end

# By the types of the inputs. Any new method may change any trace, so they last for one world.
const TRACES = IdDict{Type,Vector{Trace}}()
const TRACED_WORLD = Ref(UInt(0))
const TRACING = ReentrantLock()
const MAX_VARIANTS = 8

"""
The trace of `inputs[1](inputs[2:end]...)`, the values of its uniform steps, and what those have
read, which includes the number of the world.
"""
function traced(inputs::Vector{Any})::Tuple{Trace,Vector{Any},Vector{Read}}
    world, key = Base.get_world_counter(), Tuple{Any[Core.Typeof(x) for x in inputs]...}
    Base.@lock TRACING begin
        TRACED_WORLD[] == world || empty!(TRACES)
        TRACED_WORLD[] = world
        variants = get!(Vector{Trace}, TRACES, key)
        for k in 1:(length(variants) + 1)
            k > length(variants) && push!(variants, trace(inputs, world))
            found, reads = variants[k], [world_read(world)]
            values = replay(found, inputs, reads)
            length(variants) > MAX_VARIANTS && popfirst!(variants)
            values === nothing || return found, values, reads
        end
    end
    why = "it reads something that keeps changing"
    return Trace(Step[], Step[], 0, nothing, Any[], nothing, 0, why), Any[], Read[]
end
