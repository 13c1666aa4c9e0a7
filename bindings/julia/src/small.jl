# Small statements on Julia's own vectors, such as one finite element's. Describing them to the
# library would take far longer than the work, so a Julia loop does those whose result is the same:
# plain arithmetic in one type, with no bad index and no overlap. It allocates nothing.

const MOST_SMALL_ELEMENTS = 128 # past about 300, the library is ahead

const SmallElement = Union{Whole,Float32,Float64}
const Slices = Tuple{Vararg{Union{Int,AbstractRange}}}
const HostVector{T} = Union{Vector{T},SubArray{T,1,<:Array,<:Slices}}
const HostView{T} = View{T,1,Array,<:Selection}

function is_host_vector(x)::Bool
    is_static = x isa AbstractVector && isbits(x) && !(x isa AbstractRange)
    return x isa HostVector && axes(x, 1) isa Base.OneTo || is_static && firstindex(x) == 1
end

function selection(::Type{V}, A::Array, index, mode::Symbol, unique::Bool, order::UInt32) where {V}
    view_flags(mode, unique) # refuses an unknown mode
    source = Selection(A, index, Ptr{Cvoid}(pointer(A)), length(A), unique, order)
    v = V{typeof(source)}(source, size(index), mode)
    isempty(A) && v.node # refuses a mode that needs an element
    return v
end

@noinline function node_of(v::View, (; parent, index, unique, order)::Selection)::Node
    (; address, count) = getfield(v, :source)
    check_borrowed(Borrowed(parent, address, count))
    length(index) == length(v) || refuse_moved(length(v), length(index))
    return index_node(parent, (index,), mode(v), unique, order)
end

device(::HostView)::Device = cpu()

function Base.unaliascopy(v::HostView)
    (; parent, index, unique, order) = getfield(v, :source)
    own = isbits(index) ? index : Base.unaliascopy(index)
    return selection(View{eltype(v),1,Array}, copy(parent), own, mode(v), unique, order)
end

function host_element(v::HostView{T}, k::Int)::T where {T}
    (; parent, index, count) = getfield(v, :source)
    checkbounds(v, k)
    is_unchanged = length(parent) == count && length(index) == length(v)
    is_good = is_unchanged && checkbounds(Bool, parent, index[k])
    return is_good ? parent[index[k]] : downloaded_element(v, (k,))
end

is_small_leaf(::Type{T}, x) where {T} =
    x isa T || T <: AbstractFloat && x isa Union{Whole,Float32,Float64} ||
    x isa HostView{T} || is_host_vector(x) && eltype(x) === T

is_small_call(::Type{T}, f::F, arguments::Tuple) where {T,F} =
    all(arguments) && (f isa Union{typeof(+),typeof(-),typeof(*),typeof(identity)} ||
                       T <: AbstractFloat && f === (/))

"Whether a leaf has `count` elements that can be read while `target` is written."
is_ready(::Number, ::Int, ::Array)::Bool = true
is_ready(x::AbstractVector, count::Int, target::Array)::Bool =
    length(x) == count && (isbits(x) || lie_apart(parent(x), target))

function is_ready(v::HostView, count::Int, target::Array)::Bool
    return lie_apart(getfield(v, :source).parent, target) && has_good_index(v, count, target)
end

function has_good_index(v::HostView, count::Int, target::Array)::Bool
    (; parent, index, address) = source = getfield(v, :source)
    is_unmoved = length(parent) == source.count && pointer(parent) == address && length(v) == count
    (is_unmoved && is_ready(index, count, target)) || return false
    good = true
    for k in 1:count
        good &= (@inbounds index[k]) % UInt - 1 < length(parent) % UInt
    end
    return good
end

lie_apart(a::Array, b::Array)::Bool = ends_before(a, b) || ends_before(b, a)
ends_before(a::Array, b::Array)::Bool = UInt(pointer(a)) + sizeof(a) <= UInt(pointer(b))

element(x::Number, ::Int) = x
element(x::AbstractVector, k::Int) = @inbounds x[k]

function element(v::HostView, k::Int)
    (; parent, index) = getfield(v, :source)
    return @inbounds parent[index[k]]
end

"Run `destination .= bc` if it is a small statement, and say whether it was."
store_small!(_, ::Broadcasted)::Bool = false

@inline function store_small!(v::HostView{T}, bc::Broadcasted)::Bool where {T<:SmallElement}
    (; parent, index) = getfield(v, :source)
    has_good(count) = has_good_index(v, count, parent)
    if length(bc.args) == 2 && typeof(bc.args[1]) === typeof(v) && bc.args[1] === v
        source = Broadcasted{Style}(identity, (bc.args[2],))
        direct_op(bc.f, T) === nothing && return false
        return small_loop!(bc.f, parent, index, source, length(v), has_good)
    end
    return small_loop!((_, new) -> new, parent, index, bc, length(v), has_good)
end

@inline store_small!(A::Vector{<:SmallElement}, bc::Broadcasted)::Bool =
    small_loop!((_, new) -> new, A, eachindex(A), bc, length(A), Returns(true))

@inline function small_loop!(
    op::F,
    target::Array{T},
    index,
    bc::Broadcasted,
    count::Int,
    has_good::G,
)::Bool where {F,T,G}
    fold(x -> is_small_leaf(T, x), (f, each...) -> is_small_call(T, f, each), bc) || return false
    (count <= MOST_SMALL_ELEMENTS && OBSERVERS[] == 0 && has_good(count)) || return false
    fold(x -> is_ready(x, count, target), (_, each...) -> all(each), bc) || return false
    @inbounds for k in 1:count
        value = fold(x -> element(x, k), (f, each...) -> f(each...), bc)
        target[index[k]] = op(target[index[k]], value)
    end
    return true
end
