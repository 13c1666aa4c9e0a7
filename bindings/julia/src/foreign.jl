# Another package's dense GPU arrays. Its extension forwards `in_place` to `wrap_foreign`, lets our
# broadcast style win over its own, and adds methods to `home`, `device` and the functions here.

"""
The address of an array's first element. It is asked for before each use, so that the array's
package can make the memory ready for [`task_stream`](@ref).
"""
claim(A::Array)::Ptr{Cvoid} = pointer(A)
claim(A::BitArray)::Ptr{Cvoid} = pointer(A.chunks)

"The stream on which this task uses an array: an object that keeps the stream alive."
function task_stream end

"The `CUstream` of what [`task_stream`](@ref) gave."
stream_handle(::Nothing)::Ptr{Cvoid} = C_NULL

is_foreign(A::AbstractArray)::Bool = A isa DenseArray && home(A) !== Array

wrap_foreign(A::DenseArray{T}) where {T} =
    wrap_foreign(A, dtype(T), Int[size(A)...], Int[strides(A)...])

function wrap_foreign(A::DenseArray, code::Int32, sizes::Vector{Int}, steps::Vector{Int})::Node
    owner = Borrowed(A)
    node = wrap(owner, owner.address, code, sizes, steps, device(A))
    node.foreign = A
    return node
end

"Compile with the NVRTC at `path`, unless the user has named one or another is already in use."
function offer_nvrtc(path::String)::Bool
    (isempty(path) || !isempty(get(ENV, "IXVIEW_NVRTC", ""))) && return false
    error = Raw.ixv_set_nvrtc(path)
    Raw.ixv_release(error)
    return error == C_NULL
end

"""
Make `call(queue)`, which uses the memory of `a` and `b`, on the stream where that memory is
ready. `allocates` says that it makes a `DeviceArray`.
"""
@inline function enqueue(
    call::F,
    target::Device,
    label::String,
    a::Node,
    b::Node = a;
    allocates::Bool = false,
)::Nothing where {F}
    check_borrowed(a)
    a === b || check_borrowed(b)
    note_use!(a)
    note_use!(b)
    calls_back = a.callbacks !== nothing || b.callbacks !== nothing
    calls_back && target != cpu() && refuse_callback(target)
    foreign = a.foreign === nothing ? b.foreign : a.foreign
    foreign === nothing && return submit(call, task_queue(target, nothing, label), calls_back)
    # The library refuses an array of another device, and says so better than a wrong stream would.
    on_target = device(a.foreign === nothing ? b : a) == target
    # All work on a DeviceArray is in the default stream's order, also what runs on another.
    ordered = allocates || a.resident || b.resident
    delaying_exit() do
        queue = task_queue(target, on_target ? task_stream(foreign) : nothing, label)
        ordered && check(Raw.ixv_queue_follow(queue, C_NULL))
        submit(call, queue, calls_back)
        ordered && check(Raw.ixv_queue_precede(queue, C_NULL))
    end
    return nothing
end

@inline submit(call::F, queue::Queue, calls_back::Bool) where {F} =
    calls_back ? call_back(call, queue) : check(with_room(() -> call(queue), queue.device))

"""
    IxView.fault_flag(A) -> Ptr{UInt32}

The address of a word on the device of `A`, for your own kernels to test. It is not 0 while this
task has an unread fault on the stream that writes `A`. It is valid while the task lives, and has
used at most $MAX_TASK_QUEUES streams.
"""
function fault_flag(A::AbstractArray)::Ptr{UInt32}
    node, out = describe(A), Ref{Ptr{UInt32}}()
    enqueue(queue -> Raw.ixv_fault_flag(queue, out), device(node), "", node)
    return out[]
end
