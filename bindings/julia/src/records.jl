# Elements that are no number of the library's: tuples, static arrays and other `isbits` structs.
#
# The library sees such a record as a row of words, along one more axis, which the functions of
# nodes.jl hide. If all its numbers have one type, they are the words. Otherwise the words are
# unsigned integers, and the numbers are cut out of them.

"Whether an array of ours can have this element type."
is_storable(@nospecialize(T))::Bool = isbitstype(T) && sizeof(T) > 0

"The unsigned integer with the bits of a primitive type such as an enum, or nothing."
storage_type(T::DataType) = get(UNSIGNED, sizeof(T), nothing)

const UNSIGNED = Dict(1 => UInt8, 2 => UInt16, 4 => UInt32, 8 => UInt64)

"One of the numbers in a record, and its first byte there."
struct Leaf
    type::DataType
    offset::Int
end

struct Layout
    word::DataType
    width::Int
    leaves::Vector{Leaf}
    is_uniform::Bool # the leaves are the words
end

function add_leaves!(leaves::Vector{Leaf}, T::DataType, offset::Int)::Vector{Leaf}
    T <: Element && return push!(leaves, Leaf(T, offset))
    if isprimitivetype(T)
        storage_type(T) === nothing || return push!(leaves, Leaf(storage_type(T), offset))
        return append!(leaves, Leaf(UInt8, offset + k - 1) for k in 1:sizeof(T))
    end
    for k in 1:fieldcount(T)
        add_leaves!(leaves, fieldtype(T, k), offset + Int(fieldoffset(T, k)))
    end
    return leaves
end

const LAYOUTS = IdDict{DataType,Layout}()
const LAYING_OUT = Threads.SpinLock()

function layout(@nospecialize(T::Type))::Layout
    if !is_storable(T)
        throw(ArgumentError("IxView cannot hold elements of type $T: it is empty, or not `isbits`"))
    end
    return Base.@lock LAYING_OUT get!(() -> new_layout(T), LAYOUTS, T)
end

function new_layout(T::DataType)::Layout
    leaves = add_leaves!(Leaf[], T, 0)
    word = leaves[1].type
    is_dense = length(leaves) * sizeof(word) == sizeof(T)
    is_uniform = is_dense && all(leaf -> leaf.type === word, leaves)
    is_uniform || (word = UNSIGNED[min(8, Base.datatype_alignment(T))])
    return Layout(word, sizeof(T) ÷ sizeof(word), leaves, is_uniform)
end

"Let a new node, whose first axis has the words of a `T`, stand for an array of those."
function as_records!(node::Node, @nospecialize(T::Type))::Node
    T <: Element || ((node.type, node.width) = (T, layout(T).width))
    return node
end

"The words of an array of records, along a first axis."
function words(node::Node)::Node
    is_record(node) || return node
    other = twin(node)
    other.type, other.width, other.origin = layout(node.type).word, 0, nothing
    return other
end

"The same bytes as a `T`. Its size may differ only for memory and its views, along the first axis."
function reinterpreted(node::Node, @nospecialize(T::Type))::Node
    return node.type === T ? node : derive(Raw.ixv_reinterpret, node, dtype(T))
end

"Leaf `k` of each record, as a source."
function field(node::Node, k::Int)::Node
    (; leaves, is_uniform) = layout(node.type)
    return is_uniform ? selected(words(node), 1, k) : cut_out(words(node), leaves[k])
end

fields(node::Node)::Vector{Node} = [field(node, k) for k in eachindex(layout(node.type).leaves)]

function cut_out(row::Node, (; type, offset)::Leaf)::Node
    if type <: Complex
        parts = (cut_out(row, Leaf(real(type), offset + k * sizeof(real(type)))) for k in 0:1)
        return binary(Raw.IXV_COMPLEX, parts...)
    end
    place, bytes = divrem(offset, sizeof(row.type))
    word = selected(row, 1, place + 1)
    bytes == 0 || (word = binary(Raw.IXV_SHIFT_RIGHT, word, scalar(row.type(8 * bytes))))
    return reinterpreted(cast(word, storage_type(type)), type)
end

"Leaf `k` of each record, as a destination."
function writable_field(node::Node, k::Int)::Node
    (; type, offset) = layout(node.type).leaves[k]
    return selected(reinterpreted(words(node), type), 1, offset ÷ sizeof(type) + 1)
end

"The records of the type `T` that have these leaves, which are broadcast together."
function records(@nospecialize(T::Type), leaves::Vector{Node})::Node
    T <: Element && return only(leaves)
    shape = layout(T)
    shape.is_uniform && return as_records!(stacked(leaves), T)
    row = fill(scalar(zero(shape.word)), shape.width)
    foreach((leaf, node) -> pack!(row, node, leaf.offset), shape.leaves, leaves)
    return as_records!(stacked(row), T)
end

function pack!(row::Vector{Node}, leaf::Node, offset::Int)::Nothing
    if leaf.type <: Complex
        pack!(row, unary(Raw.IXV_REAL, leaf), offset)
        return pack!(row, unary(Raw.IXV_IMAG, leaf), offset + sizeof(real(leaf.type)))
    end
    W = row[1].type
    place, bytes = divrem(offset, sizeof(W))
    bits = cast(leaf.type === Bool ? leaf : reinterpreted(leaf, storage_type(leaf.type)), W)
    if bytes > 0
        shifted = binary(Raw.IXV_SHIFT_LEFT, bits, scalar(W(8 * bytes)))
        bits = binary(Raw.IXV_OR, row[place + 1], shifted)
    end
    row[place + 1] = bits
    return nothing
end

"Any number of parts, along a new first axis."
function stacked(parts::Vector{Node}, axis::Int = 1)::Node
    count, most = length(parts), Int(Raw.IXV_MAX_ROW)
    if count > most
        padded(k) = parts[min(k, count)]
        chunks = Node[stacked(Node[padded(k) for k in at:(at + most - 1)]) for at in 1:most:count]
        return sliced(merged_axes(stacked(chunks, 2)), 1, 1, count, 1)
    end
    out, pointers = Ref(C_NULL), Ptr{Cvoid}[handle(part) for part in parts]
    place = maximum(rank, parts) + 1 - axis
    GC.@preserve parts check(Raw.ixv_stack(count, pointers, place, out), parts)
    return adopt(out, parts)
end

"The first two axes as one."
function merged_axes(node::Node)::Node
    first, second, rest... = sizes_of(node)
    return reshaped(node, Int[first * second, rest...])
end

"An array of records of the type `T`, each of which has the elements along one axis of `node`."
function along_axis(node::Node, axis::Int, @nospecialize(T::Type))::Node
    axis == 1 || (node = permuted(node, Int[axis; 1:(axis - 1); (axis + 1):rank(node)]))
    return as_records!(is_record(node) ? merged_axes(words(node)) : twin(node), T)
end

"The same value for each element."
constant(@nospecialize(x))::Node = x isa Element ? scalar(x) : collected(fill(x))
