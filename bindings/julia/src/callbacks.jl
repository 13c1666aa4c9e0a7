# Julia functions as the library's host functions.

"A function from `Operands`, a tuple type, to `R`, or to no result if that is `Nothing`."
mutable struct Callback{R,Operands,F} # mutable, so that it has an address
    const f::F
end

Callback{R,Operands}(f::F) where {R,Operands,F} = Callback{R,Operands,F}(f)

"`f` with its arguments in reverse."
struct Flipped{F}
    f::F
end

(flipped::Flipped)(arguments::Vararg{Any,M}) where {M} = flipped.f(reverse(arguments)...)

"Dense elements in the library's memory. It widens a `Float16`, and any byte but 0 is `true`."
struct Elements{T}
    address::Ptr{Cvoid}
end

Base.getindex(block::Elements{T}, k::Int) where {T} = unsafe_load(Ptr{T}(block.address), k)
Base.getindex(block::Elements{Bool}, k::Int) = Elements{UInt8}(block.address)[k] != 0
Base.getindex(block::Elements{Float16}, k::Int) = Float16(Elements{Float32}(block.address)[k])

Base.setindex!(block::Elements{T}, value, k::Int) where {T} =
    unsafe_store!(Ptr{T === Float16 ? Float32 : T}(block.address), convert(T, value), k)

@generated function operand_blocks(::Type{Operands}, blocks::Ptr{Ptr{Cvoid}}) where {Operands}
    each = (:(Elements{$T}(unsafe_load(blocks, $k))) for (k, T) in enumerate(fieldtypes(Operands)))
    return Expr(:tuple, each...)
end

function run_block(callback::Callback{R,Operands}, count::Int, blocks) where {R,Operands}
    f, operands = callback.f, operand_blocks(Operands, blocks)
    results = Elements{R}(unsafe_load(blocks, length(operands) + 1))
    for k in 1:count
        value = f(map(block -> block[k], operands)...)
        R === Nothing || (results[k] = value)
    end
end

"An `ixv_host_function`. No exception leaves it: [`call_back`](@ref) throws it later."
function host_function(callback::Callback, count::Int64, ::Int32, ::Ptr{Int32}, blocks)::Int32
    try
        reenable_sigint(() -> run_block(callback, count, blocks))
        return 0
    catch failure
        level = task_level()
        level.failed || (level.failure = failure)
        level.failed = true
        return 1
    end
end

"A new reference to the library's functor. The caller keeps `callback` alive while that is used."
function reference(callback::C)::Ptr{Cvoid} where {C<:Callback}
    # One C function for each type, and the object as its context, so no closure is needed.
    entry = @cfunction(host_function, Int32, (Ref{C}, Int64, Int32, Ptr{Int32}, Ptr{Ptr{Cvoid}}))
    out = Ref(C_NULL)
    check(Raw.ixv_functor_from_host(entry, C_NULL, pointer_from_objref(callback), out))
    return out[]
end

refuse_callback(target::Device) = throw(
    ArgumentError(
        "a Julia function cannot be a functor on $target. Call it in dot syntax, which " *
        "translates it, or write it in C with `IxView.Functor(source, name)`.",
    ),
)

"""
Make `call(queue)`, which calls Julia functions, and throw the first exception that one of them
threw, or else the call's own error.
"""
@noinline function call_back(@nospecialize(call), queue::Queue)::Nothing
    task, outer = current_task(), task_level()
    outer.inner === nothing && (outer.inner = Level())
    inner, sticky = outer.inner::Level, task.sticky
    # An interrupt may only be thrown where `host_function` catches it.
    error = disable_sigint() do
        # The library holds the queue's lock meanwhile. So a task that yields must come back to
        # this thread, and if it never comes back, no finalizer or exit may wait for the queue.
        task.sticky = true
        @atomic queue.entry.state = :calling_back
        inner.failed = false
        task_local_storage(level_key(), inner)
        try
            return with_room(() -> call(queue)::Ptr{Cvoid}, queue.device)
        finally
            task_local_storage(level_key(), outer)
            @atomic queue.entry.state = :open
            task.sticky = sticky
            # The exception stands for the queue's fault.
            inner.failed && Raw.ixv_release(Raw.ixv_poll(queue))
        end
    end
    inner.failed || return check(error)
    Raw.ixv_release(error)
    failure, inner.failure = inner.failure, nothing
    throw(failure)
end
