# Calling a functor for each element, or for each index.

"""
    IxView.for_each!(f, A[, n]; block_size = 0)

Change each element of `A`, or the first `n` in column-major order, and return `A`. `f` is a
[`Functor`](@ref) `void f(T *x)`, or on the CPU a Julia function that returns the new element. The
calls run in any order, and an element that a view selects twice gets both.

`block_size` is a GPU's threads in a block: a multiple of 32 up to 1024, or 0 to let it be chosen.
"""
function for_each!(f, A::AbstractArray, n::Integer = length(A); block_size::Integer = 0)
    0 <= n <= length(A) || throw(Core.BoundsError(A, n))
    change_each(f, describe(A), Int(n), Int(block_size))
    return A
end

@noinline function change_each(@nospecialize(f), node::Node, n::Int, block_size::Int)::Nothing
    whole = n == prod(sizes_of(node))
    return run_calls(f, Signature(node.type, [node.type]), [node], device(node)) do queue, functor
        whole && return Raw.ixv_for_each(queue, node, functor, block_size, 0)
        return Raw.ixv_for_each_n(queue, node, n, functor, block_size, 0)
    end
end

"""
    IxView.for_each(f, A; block_size = 0)

Call `f` with a copy of each element of any array, view or [`lazy`](@ref) expression, in any order.
`f` is a [`Functor`](@ref) `void f(T x)`, which can write to its bound arrays, or on the CPU a Julia
function. `block_size` is as for [`for_each!`](@ref).
"""
for_each(f, A::AbstractArray; block_size::Integer = 0)::Nothing =
    visit_each(f, describe_or_collect(A), Int(block_size))

@noinline function visit_each(@nospecialize(f), node::Node, block_size::Int)::Nothing
    return run_calls(f, Signature(Nothing, [node.type]), [node], nothing) do queue, functor
        Raw.ixv_for_each_copy(queue, node, functor, block_size, 0)
    end
end

const BulkAxis = Union{Integer,AbstractUnitRange{<:Integer}}

"""
    IxView.bulk(f, axes...; device, block_size = 0)

Call `f(i, j, ...)` for each index of 1 to 8 axes, in any order. An axis is a unit range, or a size
`n` for `1:n`, and they may come as a tuple such as `size(A)` or `axes(A)`. `f` is a
[`Functor`](@ref) `void f(int64_t i, int64_t j, ...)`, or on the CPU a Julia function.

The first index varies fastest, and goes with a bound array's first: `ixv_get(a, i - 1, j - 1)` is
`a[i, j]`. It runs where the functor's arrays are, or else on the CPU, unless `device` is given.
`block_size` is as for [`for_each!`](@ref).
"""
function bulk(
    f,
    axes::Tuple{Vararg{BulkAxis}};
    device::Union{Device,Nothing} = nothing,
    block_size::Integer = 0,
)::Nothing
    ranges = UnitRange{Int}[bulk_range(axis) for axis in axes]
    return visit_indices(f, ranges, device, Int(block_size))
end

bulk(f, axes::BulkAxis...; keywords...)::Nothing = bulk(f, axes; keywords...)

bulk_range(range::AbstractUnitRange) = range
bulk_range(size::Integer) =
    size >= 0 ? (1:size) : throw(ArgumentError("an axis cannot have the size $size"))

@noinline function visit_indices(
    @nospecialize(f),
    ranges::Vector{UnitRange{Int}},
    place::Union{Device,Nothing},
    block_size::Int,
)::Nothing
    count = length(ranges)
    if !(1 <= count <= Raw.IXV_MAX_AXES)
        throw(ArgumentError("`bulk` takes 1 to $(Raw.IXV_MAX_AXES) axes, not $count"))
    end
    shape, starts = reverse!(map(Base.checked_length, ranges)), reverse!(map(first, ranges))
    return run_calls(f, Signature(Nothing, fill(Int, count), true), Node[], place) do queue, functor
        Raw.ixv_bulk(queue, count, shape, starts, functor, block_size, 0)
    end
end

"Make `call(queue, functor)` on `place`, or else where its arrays are."
function run_calls(
    call::C,
    @nospecialize(f),
    use::Signature,
    operands::Vector{Node},
    place::Union{Device,Nothing},
)::Nothing where {C}
    return with_functor(f, use, operands) do functor, parts
        target = something(place, device(parts))
        enqueue(queue -> call(queue, functor), target, "", parts)
        return poll(target)
    end
end

"As [`run_calls`](@ref), for a `call(queue, functor, out)` that makes a `DeviceArray`'s memory."
function run_allocating(call::C, @nospecialize(f), use::Signature, operands::Vector{Node}) where {C}
    return with_functor(f, use, operands) do functor, parts
        target = device(parts)
        return allocate(target) do out
            enqueue(queue -> call(queue, functor, out), target, "", parts)
        end
    end
end
