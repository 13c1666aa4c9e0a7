# Keeping the uses of the library's GPU memory in order, when tasks have streams of their own.
#
# A stream that takes over an array first waits for the one that used it last. A detour through the
# default stream would be simpler, but that one waits for every blocking stream, as CUDA.jl's are.

"Another package's function from a GPU's number to this task's stream on it, which may be nothing."
const STREAM_SOURCE = Ref{Any}(nothing)

"The stream of this task's work on `target`, or nothing for the default one."
function task_stream(target::Device)
    source = STREAM_SOURCE[]
    # Making a stream may switch tasks, which a finalizer must not.
    (source === nothing || target == cpu() || GC.in_finalizer()) && return nothing
    return invokelatest(source, target.id) # a small integer needs no box
end

"This task's queue for work on `target` that uses no array yet."
task_queue(target::Device)::Queue = task_queue(target, task_stream(target), "")

"A reference from `ixv_lend`, which keeps memory from being reused under other kernels on a stream."
mutable struct Loan
    const pointer::Ptr{Cvoid}
    const stream::Base.RefValue{Any}
end

# A stream must outlive its loan, and finalizers run in any order, so it is kept here.
const LENT_STREAMS, LENT_STREAMS_LOCK = Base.IdSet{Base.RefValue{Any}}(), Threads.SpinLock()

function new_loan(pointer::Ptr{Cvoid}, @nospecialize(stream))::Loan
    loan = Loan(pointer, Ref{Any}(stream))
    Base.@lock LENT_STREAMS_LOCK push!(LENT_STREAMS, loan.stream)
    return finalizer(end_loan, loan)
end

function end_loan(loan::Loan)::Nothing
    EXITING[] && return nothing
    Raw.ixv_release(loan.pointer)
    Base.@lock LENT_STREAMS_LOCK delete!(LENT_STREAMS, loan.stream)
    return nothing
end

"The GPU memory of one `DeviceArray`, table or imported tensor."
mutable struct Resident
    const device::Device
    # Held from a hand-over until the work is queued. Nothing yields meanwhile, and finalizers take
    # it too.
    const lock::Threads.SpinLock
    stream::Any  # the last to use it
    shared::Bool # a DLPack tensor has it, whose other users rely on the default stream's order
    loan::Union{Loan,Nothing}
end

Resident(target::Device) = Resident(target, Threads.SpinLock(), task_stream(target), false, nothing)

const NO_RESIDENTS = Resident[]

"Those of both lists, each once. All lists have the same order, so their locks cannot deadlock."
function merged(a::Vector{Resident}, b::Vector{Resident})::Vector{Resident}
    (isempty(b) || a === b) && return a
    isempty(a) && return b
    both, i, j = Resident[], 1, 1
    while i <= length(a) && j <= length(b)
        x, y = pointer_from_objref(a[i]), pointer_from_objref(b[j])
        push!(both, x <= y ? a[i] : b[j])
        i, j = i + (x <= y), j + (y <= x)
    end
    return append!(both, view(a, i:length(a)), view(b, j:length(b)))
end

"The error of `call(queue)`, whose work comes after all earlier uses of `residents`."
function in_order(call::F, queue::Queue, residents::Vector{Resident})::Ptr{Cvoid} where {F}
    foreach(resident -> lock(resident.lock), residents)
    try
        shared = false
        for resident in residents
            resident.device == queue.device || continue # the library refuses it
            shared |= resident.shared && queue.stream !== nothing
            error = hand_over!(resident, queue)
            error == C_NULL || return error
        end
        error = shared ? Raw.ixv_queue_follow(queue, C_NULL) : C_NULL
        error == C_NULL && (error = call(queue)::Ptr{Cvoid})
        return shared && error == C_NULL ? Raw.ixv_queue_precede(queue, C_NULL) : error
    finally
        foreach(resident -> unlock(resident.lock), residents)
    end
end

function hand_over!(resident::Resident, queue::Queue)::Ptr{Cvoid}
    last = resident.stream
    # At exit the last stream may have been finalized, after its queues were waited for.
    (last === queue.stream || EXITING[] && GC.in_finalizer()) && return C_NULL
    error = GC.@preserve last Raw.ixv_queue_follow(queue, handle_of(last))
    error == C_NULL && (resident.stream = queue.stream)
    return error
end
