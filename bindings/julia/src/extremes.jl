# Where the least and greatest elements lie: by the library's order, and by that of `isless`.

"The position of each extreme among the axes `dims`, which have size 1 in the result."
function extreme_places(@nospecialize(op), source::Node, @nospecialize(dims))::Node
    axes, sizes = reduced_axes(source, dims)::Tuple{Vector{Int32},Vector{Int}}
    if any(axis -> extent(source, rank(source) - axis) == 0, axes)
        throw(ArgumentError("there is no $op of no elements"))
    end
    code = REDUCTIONS[op]
    node = new_array(source) do queue, out
        Raw.ixv_argreduce(queue, source, code, length(axes), axes, Raw.IXV_ONE_BASED, out)
    end
    return reshaped(node, sizes)
end

"""
The elements of `node` at what `extreme_places` gave, as a view. It skips a place past the last,
which says that there was no element to find.
"""
function at_places(node::Node, places::Node, @nospecialize(dims))::Node
    sizes = sizes_of(node)
    along = Int[axis for axis in eachindex(sizes) if dims isa Colon || axis in dims]
    kept = setdiff(eachindex(sizes), along)
    lines = reshaped(permuted(node, [along; kept]), [prod(sizes[along]), prod(sizes[kept])])
    indices = [flattened(places), counter(1, extent(lines, 2))]
    return reshaped(indexed(lines, 1, indices, view_flags(:skip, true)), sizes_of(places))
end

"The elements of `source` at `places`, and their linear positions. Both are lazy."
function found_at(source::Node, places::Node, @nospecialize(dims))::Tuple{Node,Node}
    positions = reshaped(counter(1, prod(sizes_of(source))), sizes_of(source))
    return at_places(source, places, dims), at_places(positions, places, dims)
end

"""
    IxView.findmax(A; dims = :) -> (values, positions)

The greatest elements of any array, view or [`lazy`](@ref) expression, and their linear positions,
as [`DeviceArray`](@ref)s. It does not wait. `dims` is as for [`reduce`](@ref).

NaN wins, and of several that tie, the first. Unlike in Base, -0.0 ties with 0.0. Skipped elements
are left out, and where there are no others, both results are 0.
"""
findmax(A::AbstractArray; dims = :) = device_extremes(max, A, dims)

"""
    IxView.findmin(A; dims = :) -> (values, positions)

As [`findmax`](@ref), for the least elements.
"""
findmin(A::AbstractArray; dims = :) = device_extremes(min, A, dims)

function device_extremes(op, A::AbstractArray{T,N}, dims) where {T,N}
    source, M = describe_or_collect(A), dims isa Colon ? 0 : N
    values, positions = found_at(source, extreme_places(op, source, dims), dims)
    found, places = settled(values, device(source)), settled(positions, device(source))
    return result_array(T, Val(M), found), result_array(optional_as(T, Int), Val(M), places)
end

"What `found_at` gives for the extremes that Base finds."
@noinline function base_extremes(@nospecialize(op), source::Node, @nospecialize(dims))
    source.type <: Float || return found_at(source, extreme_places(op, source, dims), dims)
    # For the library's positions the two zeros tie, but its reductions put them in Base's order.
    extremes = reduced(op, source, source.type, dims, nothing)
    wins = apply(|, Any[apply(isnan, Any[source]), is_same(source, extremes)])
    return found_at(source, extreme_places(max, wins, dims), dims)
end

Base.findmax(A::IxArray; dims = :) = Base.findmax(identity, A; dims)
Base.findmin(A::IxArray; dims = :) = Base.findmin(identity, A; dims)
Base.findmax(f, A::IxArray; dims = :) = found_by(Base.findmax, max, f, resolved(A), dims)
Base.findmin(f, A::IxArray; dims = :) = found_by(Base.findmin, min, f, resolved(A), dims)
Base.argmax(f, A::IxArray) = (v = resolved(A); at_key(v, last(Base.findmax(f, v))))
Base.argmin(f, A::IxArray) = (v = resolved(A); at_key(v, last(Base.findmin(f, v))))

at_key(A::IxArray, key) = key === missing ? missing : A[key]

found_by(find, op, f::Functor, A::IxArray, dims) = found_by(find, op, identity, lazy.(f.(A)), dims)

function found_by(find::G, op, f::F, A::IxArray{T,N}, dims) where {G,F,T,N}
    Missing <: T && return find_known(find, op, values_of(f, A), dims)
    S = Base.promote_op(f, T)
    source = is_element(S) && S <: Ordered && !isempty(A) ? mapped(f, Any[A.node], S) : nothing
    if source === nothing
        found = find(f, Array(A); dims)
        dims isa Colon && return found
        return sent_back(found[1], A), N == 1 ? sent_back(found[2], A) : found[2]
    end
    values, positions = base_extremes(op, source, dims)::Tuple{Node,Node}
    if dims isa Colon
        position = View{Int,0,Array}(positions, :checked)[]
        position == 0 && throw(ArgumentError("there is no $op, because every element is skipped"))
        return View{S,0,Array}(values, :checked)[], keys(A)[position]
    end
    return result_of(A, S, Val(N), values), as_keys(A, positions, Val(N))
end

"Linear positions as Base gives them."
as_keys(A::IxArray{T,1}, positions::Node, rank::Val{M}) where {T,M} =
    result_of(A, Int, rank, positions)

function as_keys(A::IxArray{T,N}, positions::Node, ::Val{M}) where {T,N,M}
    all, none = CartesianIndices(A), zero(CartesianIndex{N})
    return map(k -> k == 0 ? none : all[k], Array(View{Int,M,Array}(positions, :checked)))
end
