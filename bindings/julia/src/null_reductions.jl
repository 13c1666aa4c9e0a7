# Base's reductions and scans of an array with `Missing`. Like the library's, they leave those out.

"`f` of the elements: a view if the library can read that, and else an `Array`."
function values_of(f::F, A::IxArray) where {F}
    f === identity && return A
    v = resolved(A)
    values = fused(f, v)
    values === nothing || return values
    host = map(f, Array(v))
    return is_readable(eltype(host)) ? as_view(host) : host
end

function tests_of(f::F, A::IxArray) where {F}
    tests = values_of(f, A)
    (tests isa Mask || isempty(tests)) && return tests
    throw(ArgumentError("a test must give `Bool`s, not $(nonmissingtype(eltype(tests)))"))
end

leaving_out(op) = (a, b) -> a === missing ? b : b === missing ? a : op(a, b)

function mapreduce_known(f::F, op::O, A::AbstractArray, dims, init) where {F,O}
    values = values_of(f, A)
    Missing <: eltype(values) || return Base.reduce(op, values; dims, init_keyword(init)...)
    S = nonmissingtype(eltype(values))
    R = values isa IxArray ? reduction_type(op, S, dims, init) : nothing
    elements = R === nothing ? nothing : reducible(values, dims, true)
    if elements === nothing || 0 in sizes_of(elements)
        return reduce_known_copy(op, Array(values), dims, init)
    end
    known, start = built_in(op, R), init isa NoInit ? nothing : init
    source = start === nothing ? elements : operand(known, elements, R)
    node = reduced(known, source, R, dims, start)
    dims isa Colon && return View{Union{Missing,R},0,Array}(node, :checked)[]
    return result_of(A, element_type(node), Val(ndims(A)), node)
end

function reduce_known_copy(op::O, A::Array{T}, dims, init) where {O,T}
    if isempty(A) && T !== Missing
        return Base.reduce(op, similar(A, nonmissingtype(T)); dims, init_keyword(init)...)
    end
    start = init isa NoInit ? missing : init
    dims isa Colon && return foldl(leaving_out(op), A; init = start)
    totals = fill!(Array{Any}(undef, length.(Base.reduced_indices(A, dims))), start)
    return map(identity, Base.mapreducedim!(identity, leaving_out(op), totals, A))
end

function reduce_known_into!(R::AbstractArray, f::F, op::O, A::IxArray, fresh::Bool) where {F,O}
    Base.check_reducedims(R, A)
    dims = Int[axis for axis in 1:ndims(A) if size(R, axis) == 1]
    totals = reshape(mapreduce_known(f, op, A, dims, NoInit()), size(R))
    return fresh ? copyto!(R, totals) : copyto!(R, coalesce.(op.(R, totals), R))
end

function known_extrema(values::AbstractArray, dims, init)
    low, high = init isa NoInit ? (init, init) : init
    least = mapreduce_known(identity, min, values, dims, low)
    greatest = mapreduce_known(identity, max, values, dims, high)
    return dims isa Colon ? (least, greatest) : tuple.(Array(least), Array(greatest))
end

function accumulate_known(op::F, A::IxArray{T,N}, dims, init) where {F,T,N}
    R = reduction_type(op, nonmissingtype(T), :, init)
    if R !== nothing
        return result_of(A, Union{Missing,R}, Val(N), base_scanned(op, A.node, R, dims, init))
    end
    host = Array(A)
    running = Base.accumulate(leaving_out(op), Array{Any}(host); dims, init_keyword(init)...)
    return ifelse.(ismissing.(host), missing, running)
end

function find_known(find::G, op, values::AbstractArray{T,N}, dims) where {G,T,N}
    Missing <: T || return find(values; dims)
    if !(values isa IxArray{<:Union{Missing,Ordered}})
        dims isa Colon || throw(ArgumentError("with `dims`, $find needs real numbers, not $T"))
        return all(ismissing, values) ? (missing, missing) : find(skipmissing(values))
    end
    found, positions = base_extremes(op, values.node, dims)::Tuple{Node,Node}
    key(position) = position === missing ? missing : keys(values)[position]
    places = View{Union{Missing,Int},rank(positions),Array}(positions, :checked)
    dims isa Colon && return View{T,0,Array}(found, :checked)[], key(places[])
    at = N == 1 ? result_of(values, eltype(places), Val(N), positions) : map(key, Array(places))
    return result_of(values, T, Val(N), found), at
end

"`combine`, which is `reduced_groups` or its like, of what is not null. It is null for no element."
function known_groups(combine, op, source::Node, R::DataType, groups::Groups, order::UInt32)::Node
    known = is_known(source)
    totals = combine(op, masked_along(fill_null(source), 1 => known), R, groups, order)
    has_unit(source) && R === source.type && (totals = with_unit(totals, unit_of(source)))
    is_nullable(source) || return totals
    return null_unless(reduced_groups(|, known, Bool, groups, order), totals)
end

"The elements that are not `missing`, as a plain vector on their device."
function known_elements(A::IxArray{T}) where {T}
    node = flattened(counts_of(A.node))
    return DeviceArray{nonmissingtype(T),1}(filtered(fill_null(node), is_known(node), nothing))
end
