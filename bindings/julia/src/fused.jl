# What `@fused` records, and running it again.

"`record()` adds the library's statements for one of the user's, which has the expression `source`."
struct Action
    record::Any
    source::Any
end

"""
What [`@fused`](@ref) returns. Call it to run its statements again. `step.kernels` is the number of
kernels that they became, and printing it says what is in each, and why it is not in the one before.
"""
mutable struct Fused
    const actions::Vector{Action}
    const lock::ReentrantLock
    blocks::Vector{Block}      # several only if a Julia loop must run in between
    reads::Vector{Any}
    is_acting::Bool
end

Fused() = Fused(Action[], ReentrantLock(), Block[], NONE, false)

"How many tasks are recording a block or their plans. While it is 0, no statement need ask."
const OBSERVERS = Threads.Atomic{Int}(0)

function observing(f::F) where {F}
    Threads.atomic_add!(OBSERVERS, 1)
    try
        return f()
    finally
        Threads.atomic_sub!(OBSERVERS, 1)
    end
end

"The block that this task is recording."
@inline function recording()::Union{Fused,Nothing}
    (OBSERVERS[] == 0 || GC.in_finalizer()) && return nothing
    return get(task_local_storage(), :ixview_recording, nothing)
end

function start_recording!(step::Fused)::Nothing
    recording() === nothing || throw(ArgumentError("`@fused` blocks cannot be nested"))
    Threads.atomic_add!(OBSERVERS, 1)
    task_local_storage(:ixview_recording, step)
    return nothing
end

function stop_recording!()::Nothing
    delete!(task_local_storage(), :ixview_recording)
    Threads.atomic_sub!(OBSERVERS, 1)
    return nothing
end

const READ_IN_BLOCK = ArgumentError(
    "A `@fused` block only records statements, so nothing can be read, sorted or prepared inside " *
    "it. Do that before or after the block.",
)

refuse_in_block() = throw(READ_IN_BLOCK)

"Do `action()`. A block keeps it, to do it again once a translation no longer holds."
@inline function statement(action::F, source = nothing)::Nothing where {F}
    step = recording()
    step === nothing ? action() : keep_action!(step, Action(action, source))
    return nothing
end

function act!(step::Fused, (; record, source)::Action)::Nothing
    invokelatest(record)
    step.reads = merged(step.reads, references(source))
    return nothing
end

@noinline function keep_action!(step::Fused, action::Action)::Nothing
    step.is_acting && return act!(step, action)
    step.is_acting = true
    try
        act!(step, action)
        push!(step.actions, action)
    finally
        step.is_acting = false
    end
    return nothing
end

function record!(step::Fused, statements::Vector{Statement})::Nothing
    step.is_acting || return keep_action!(step, Action(() -> run!(statements), nothing))
    for each in statements
        starts = isempty(step.blocks) || needs_new_loops(step.blocks[end], each)
        block = add!(starts ? Block(device(each.destination)) : step.blocks[end], each)
        starts && push!(step.blocks, block)
        step.reads = merged(step.reads, block.parts.reads)
        loops = block.parts.loops
        isempty(loops) || block.device == cpu() || throw(loops[1].refusal)
    end
    return nothing
end

"A block's Julia loops run before it, so they must not need what it writes."
function needs_new_loops(block::Block, (; destination, source)::Statement)::Bool
    for loop in merged(destination.loops, source.loops)
        any(known -> known === loop, block.parts.loops) || return true
        read = foldl(add_memory!, Any[loop.f, loop.arguments...]; init = UInt[])
        any(earlier -> writes_to(earlier.destination, read), block.statements) && return true
    end
    return false
end

"Add the arrays that a value holds or has captured, down to some depth."
function add_memory!(ids::Vector{UInt}, @nospecialize(x), depth::Int = 4)::Vector{UInt}
    x isa Node && return append!(ids, memory_ids(x))
    x isa AbstractArray && return append!(ids, Base.dataids(x))
    for k in 1:(depth == 0 || isbits(x) || x isa Union{Type,Module} ? 0 : nfields(x))
        isdefined(x, k) && add_memory!(ids, getfield(x, k), depth - 1)
    end
    return ids
end

function record_again!(step::Fused)::Nothing
    step.blocks, step.reads = Block[], NONE
    start_recording!(step)
    step.is_acting = true
    try
        foreach(action -> act!(step, action), step.actions)
    catch
        step.reads = Any[NEVER_HOLDS]
        rethrow()
    finally
        step.is_acting = false
        stop_recording!()
    end
end

function current_blocks(step::Fused)::Vector{Block}
    Base.@lock step.lock begin
        is_stale(step.reads) && record_again!(step)
        return step.blocks
    end
end

"Making a block again gives each statement the present values, so those must be what they all had."
function first_run!(step::Fused)::Fused
    is_value(read) = read.f === getfield || read.f === getglobal
    if any(read -> is_value(read) && Tracer.has_changed(read), step.reads)
        advice = "Give each statement a number or a `Ref` of its own."
        throw(ArgumentError("a `@fused` block changed a variable that it had used. $advice"))
    end
    foreach(run!, step.blocks)
    return step
end

function (step::Fused)()::Nothing
    outer = recording()
    outer === nothing || return foreach(action -> keep_action!(outer, action), step.actions)
    return foreach(run!, current_blocks(step))
end

function Base.getproperty(step::Fused, name::Symbol)
    name === :kernels || return getfield(step, name)
    return sum(kernel_count, current_blocks(step); init = 0)
end

Base.propertynames(::Fused) = (:kernels,)

function Base.show(io::IO, step::Fused)
    blocks = current_blocks(step)
    isempty(blocks) && return print(io, "0 statements in 0 kernels")
    for (k, block) in enumerate(blocks)
        k > 1 && println(io)
        for loop in block.parts.loops
            println(io, "first a Julia loop, because ", loop.refusal.reason)
        end
        print(io, chomp(description(block)))
    end
end
