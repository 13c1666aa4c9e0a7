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
function stream_handle end

"""
    holding(f, A, borrowed)

Give `f()`, which queues work on the task's stream. Until then no other task can take over those
`borrowed` arrays that are of the same package as `A`.
"""
holding(@nospecialize(f), _, ::Vector{Borrowed}) = f()

is_foreign(A::AbstractArray)::Bool = A isa DenseArray && home(A) !== Array

wrap_foreign(A::DenseArray{T}) where {T} = wrap_foreign(A, T, Int[size(A)...], Int[strides(A)...])

function wrap_foreign(A::DenseArray, T::Type, sizes::Vector{Int}, steps::Vector{Int})::Node
    owner = Borrowed(A)
    node = wrap(owner, owner.address, T, sizes, steps, device(A))
    node.foreign = A
    return node
end

"Zero the bytes of a new array. Its own package might first have to compile a kernel for that."
function cleared!(A::DenseArray{T}) where {T}
    bytes = wrap_foreign(A, UInt8, [length(A) * sizeof(T)], [1])
    bytes.blank = true
    run!(bytes, nothing, 0x00, "")
    return A
end

"Make `call(queue)`, which uses the memory of `a` and `b`, on the stream where that is ready."
@inline function enqueue(
    call::F,
    target::Device,
    label::String,
    a::Node,
    b::Node = a,
)::Nothing where {F}
    recording() === nothing || refuse_in_block()
    check_borrowed(a)
    a === b || check_borrowed(b)
    note_use!(a)
    note_use!(b)
    isempty(a.loops) && isempty(b.loops) || run_loops(merged(a.loops, b.loops), target)
    calls_back = a.callbacks !== nothing || b.callbacks !== nothing
    calls_back && target != cpu() && refuse_callback(target)
    is_own = a.foreign === nothing && b.foreign === nothing
    is_own || return submit_on_stream(call, target, label, a, b, calls_back)
    if target == cpu() || STREAM_SOURCE[] === nothing
        return submit(call, task_queue(target, nothing, label), calls_back)
    end
    residents = merged(a.resident, b.resident)
    return delaying_exit() do
        queue = task_queue(target, task_stream(target), label)
        submit(queue -> in_order(call, queue, residents), queue, calls_back)
    end
end

@noinline function submit_on_stream(
    @nospecialize(call),
    target::Device,
    label::String,
    a::Node,
    b::Node,
    calls_back::Bool,
)::Nothing
    part = a.foreign === nothing ? b : a
    # The library refuses an array of another device, and says so better than a wrong stream would.
    foreign = device(part) == target ? part.foreign : nothing
    borrowed = a === b || isempty(b.borrowed) ? a.borrowed : vcat(a.borrowed, b.borrowed)
    residents = merged(a.resident, b.resident)
    return delaying_exit() do
        queue = task_queue(target, task_stream(something(foreign, target)), label)
        # No finalizer runs under a lock, so each attempt takes them anew, and memory can be
        # collected in between.
        submit(queue, calls_back) do _
            holding(() -> in_order(call, queue, residents), foreign, borrowed)::Ptr{Cvoid}
        end
    end
end

@inline submit(call::F, queue::Queue, calls_back::Bool) where {F} =
    calls_back ? call_back(call, queue) : check(with_room(() -> call(queue), queue.device))

"Note that `node` stands for new memory, which the task's stream has used so far."
function settle!(node::Node)::Nothing
    device(node) == cpu() || (node.resident = [Resident(device(node))])
    return nothing
end

"From now on, keep the uses of `node` in the default stream's order. Another user is on `stream`."
function share!(node::Node, stream::Ptr)::Nothing
    for resident in node.resident
        resident.shared = true
        resident.loan === nothing && continue
        # The library knows nothing of the kernels that it was lent to.
        enqueue(queue -> Raw.ixv_queue_precede(queue, stream), device(node), "", node)
    end
end

"The address of a `DeviceArray` on a GPU, for another package's next kernel on the task's stream."
function lend(A::DeviceArray)::Ptr{Cvoid}
    node = A.node
    enqueue(device(node), "", node) do queue
        resident, out = only(node.resident), Ref(C_NULL)
        resident.loan !== nothing && resident.loan.stream[] === queue.stream && return C_NULL
        error = Raw.ixv_lend(Words(node), handle_of(queue.stream), out)
        error == C_NULL && (resident.loan = new_loan(out[], queue.stream))
        return error
    end
    return Raw.ixv_array_data(Words(node))
end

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
