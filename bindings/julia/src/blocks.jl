# The library's fused blocks. A statement on records is one too, since only a block computes a whole
# row in one thread.

"An assignment if `op` is nothing, a reduction if it has `axes`, and otherwise an update."
struct Statement
    destination::Node
    op::Union{Int32,Nothing}
    source::Node
    label::String
    flags::UInt32
    axes::Union{Vector{Int32},Nothing}
end

function Statement(destination::Node, op::Union{Int32,Nothing}, source::Node, label::String)
    flags, source = destination.order, fitted(source, destination)
    op === nothing && recording() === nothing && (flags = write_flags(destination))
    if is_record(destination)
        # Or a GPU could keep some words of one value, and some of another.
        op === nothing && destination.repeats && rank(source) > 0 && (flags |= Raw.IXV_REPRODUCIBLE)
        if !has_short_rows(destination)
            source = flattened(stretched(source, sizes_of(destination)))
            destination = flattened(destination)
        end
    end
    return Statement(destination, op, source, label, flags, nothing)
end

"Whether the last axis can stay the loop. Outside a block each record is an iteration."
function has_short_rows(node::Node)::Bool
    (rank(node) > 1 && recording() !== nothing) || return rank(node) == 1
    return node.width * prod(sizes_of(node)[1:(end - 1)]) <= Raw.IXV_MAX_ROW
end

mutable struct Block
    pointer::Ptr{Cvoid}
    const device::Device
    const statements::Vector{Statement}
    parts::Node # all that they use
end

Base.unsafe_convert(::Type{Ptr{Cvoid}}, block::Block) = block.pointer

function Block(target::Device)
    out = Ref(C_NULL)
    check(Raw.ixv_fused_create(out))
    return finalizer(release, Block(out[], target, Statement[], Node(Nothing, target)))
end

function release(block::Block)::Nothing
    EXITING[] || Raw.ixv_release(block.pointer)
    block.pointer = C_NULL
    return nothing
end

function add!(block::Block, statement::Statement)::Block
    (; destination, op, source, label, flags, axes) = statement
    to, from = Words(destination), Words(source)
    check(Raw.ixv_fused_set_label(block, isempty(label) ? C_NULL : label))
    check(
        axes !== nothing ? Raw.ixv_fused_reduce(block, to, from, op, length(axes), axes, 0) :
        op === nothing ? Raw.ixv_fused_assign(block, to, from, flags) :
        Raw.ixv_fused_update(block, to, op, from, flags),
    )
    inherit!(inherit!(block.parts, destination), source)
    push!(block.statements, statement)
    return block
end

function run!(block::Block)::Nothing
    enqueue(queue -> Raw.ixv_fused_run(queue, block), block.device, "", block.parts)
    return poll(block.device)
end

"Run statements as one block, or add them to the one that this task is recording."
function run!(statements::Vector{Statement})::Nothing
    isempty(statements) && return nothing
    step = recording()
    step === nothing || return record!(step, statements)
    block = Block(device(statements[1].destination))
    try
        run!(foldl(add!, statements; init = block))
    finally
        release(block)
    end
end

function kernel_count(block::Block)::Int
    count = Ref{Int32}(0)
    check(Raw.ixv_fused_kernels(block, count))
    return count[]
end

function description(block::Block)::String
    text = Ref{Ptr{UInt8}}()
    check(Raw.ixv_fused_describe(task_queue(block.device), block, text))
    return GC.@preserve block unsafe_string(text[])
end
