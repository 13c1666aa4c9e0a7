# Stable sorts: ours, in the library's order, and Base's, in the order of `isless`.

sort_flags(rev::Bool)::UInt32 = rev ? Raw.IXV_DESCENDING : UInt32(0)
comparing(keys::Node)::Signature = Signature(Bool, [keys.type, keys.type])

"The library compares numbers only, so Base sorts a copy of records."
function record_positions(keys::Node, @nospecialize(lt), rev::Bool)::Node
    lt isa Functor && dtype(keys.type) # it throws
    elements = Array(View{keys.type,1,Array}(keys, :checked))
    order = Base.sortperm(elements; lt = something(lt, isless), rev)
    return copy_to_device(collected(order), device(keys))
end

"The elements or columns of `node` in the order of `positions`, in new memory."
function in_order_of(node::Node, positions::Node)::Node
    columns = at_positions(node, rank(node), positions)
    return copy_to_device(columns, device(columns))
end

@noinline function sorted(keys::Node, @nospecialize(lt), rev::Bool)::Node
    is_record(keys) && return in_order_of(keys, record_positions(keys, lt, rev))
    return run_allocating(lt, comparing(keys), [keys]) do queue, less, out
        Raw.ixv_sort(queue, keys, less, sort_flags(rev), out)
    end
end

@noinline function sorted_positions(keys::Node, @nospecialize(lt), rev::Bool)::Node
    is_record(keys) && return record_positions(keys, lt, rev)
    return run_allocating(lt, comparing(keys), [keys]) do queue, less, out
        Raw.ixv_argsort(queue, keys, less, sort_flags(rev) | Raw.IXV_ONE_BASED, out)
    end
end

@noinline function sorted_pairs(keys::Node, values::Node, @nospecialize(lt), rev::Bool)
    if is_record(keys)
        order = record_positions(keys, lt, rev)
        return in_order_of(keys, order), in_order_of(values, order)
    end
    second = Ref(C_NULL)
    in_order = try
        run_allocating(lt, comparing(keys), [keys, values]) do queue, less, out
            Raw.ixv_sort_by_key(queue, keys, Words(values), less, sort_flags(rev), out, second)
        end
    catch
        Raw.ixv_release(second[])
        rethrow()
    end
    return in_order::Node, as_resident(adopt(second))
end

"""
    IxView.sort(keys; lt, rev = false)

A vector, view or [`lazy`](@ref) expression in order, as a [`DeviceArray`](@ref) on its device. The
sort is stable, also with `rev`, and does not wait. Unlike in Base, -0.0 equals 0.0, and NaN and
then `missing` are last with `rev` too.

`lt` says whether one key goes before another. It is a [`Functor`](@ref) `bool f(T a, T b)`, or on
the CPU a Julia function. Tuples and structs are compared on the host, by `isless` unless there is
an `lt`, which waits.
"""
sort(keys::AbstractVector{T}; lt = nothing, rev::Bool = false) where {T} =
    result_array(T, Val(1), sorted(describe_or_collect(keys), lt, rev))

"""
    IxView.sortperm(keys; lt, rev = false)

As [`sort`](@ref), but gives the position that each key came from, counted from 1.
"""
sortperm(keys::AbstractVector; lt = nothing, rev::Bool = false) =
    DeviceArray{Int,1}(sorted_positions(describe_or_collect(keys), lt, rev))

"""
    IxView.sort_by_key(keys, values; lt, rev = false) -> (keys, values)

As [`sort`](@ref), and also gives `values` in the same order. Their last axis is as long as the
keys, so a matrix has a column for each.
"""
function sort_by_key(
    keys::AbstractVector{K},
    values::AbstractArray{V,N};
    lt = nothing,
    rev::Bool = false,
) where {K,V,N}
    if N == 0 || size(values, N) != length(keys)
        given = "$(counted(length(keys), "key")) and values of size $(size(values))"
        throw(DimensionMismatch("the values' last axis must be as long as the keys: got $given"))
    end
    a, b = sorted_pairs(describe_or_collect(keys), describe_or_collect(values), lt, rev)
    return result_array(K, Val(1), a), result_array(V, Val(N), b)
end

"1 or -1 by the sign of a float, which tells the two zeros apart as `isless` and `isequal` do."
sign_of(@nospecialize(x::Operand)) = apply(copysign, Any[one(type_of(x)), x])

"Where two floats are equal and have one sign."
is_same(a::Node, @nospecialize(b::Operand))::Node =
    apply(&, Any[apply(==, Any[a, b]), apply(==, Any[sign_of(a), sign_of(b)])])

"The stable permutation, perhaps lazy, that puts keys in memory in the order of `isless`."
function isless_positions(given::Node, rev::Bool)::Node
    count = extent(given, 1)
    turned(node) = rev && count > 0 ? sliced(node, 1, count, count, -1) : node
    # Sorting the reverse and reversing that is stable too, and puts `missing` and NaN first.
    keys = turned(given)
    if keys.type <: Float
        # The second sort takes the two zeros for equal, so it keeps the order that the first gives.
        order = sorted_positions(is_same(keys, zero(keys.type)), nothing, false)
        _, positions = sorted_pairs(gathered(keys, order), order, nothing, false)
    else
        positions = sorted_positions(keys, nothing, false)
    end
    return rev ? apply(-, Any[count + 1, turned(positions)]) : positions
end

gathered(node::Node, positions::Node)::Node = at_positions(node, 1, positions)

"Whether the library can do Base's sort of elements `T` with these keywords."
is_plain_order(T::Type, lt, others) =
    isempty(others) && (lt isa Functor || lt === isless && T <: Union{Missing,Ordered})

"Whether `isless` has another order than the library's."
orders_otherwise(::Type{T}, rev::Bool) where {T} = nonmissingtype(T) <: Float || Missing <: T && rev

function Base.sort(v::IxArray{T,1}; lt = isless, rev = nothing, others...) where {T}
    is_plain_order(T, lt, others) || return sent_back(Base.sort(Array(v); lt, rev, others...), v)
    descending = something(rev, false)
    if lt === isless && orders_otherwise(T, descending)
        keys = copy_to_device(v.node, device(v))
        node = gathered(keys, isless_positions(keys, descending))
    else
        node = sorted(v.node, lt === isless ? nothing : lt, descending)
    end
    return result_of(v, T, Val(1), node)
end

function Base.sortperm(v::IxArray{T,1}; lt = isless, rev = nothing, others...) where {T}
    if !is_plain_order(T, lt, others)
        return sent_back(Base.sortperm(Array(v); lt, rev, others...), v)
    end
    descending = something(rev, false)
    if lt === isless && orders_otherwise(T, descending)
        node = isless_positions(copy_to_device(v.node, device(v)), descending)
    else
        node = sorted_positions(v.node, lt === isless ? nothing : lt, descending)
    end
    return result_of(v, Int, Val(1), node)
end

Base.sort!(v::IxArray{T,1}; keywords...) where {T} = copyto!(v, Base.sort(v; keywords...))
