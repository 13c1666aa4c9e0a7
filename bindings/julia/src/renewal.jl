# A translation holds only while what it has read stays the same: captured and global variables,
# fields of mutable structs, and the methods. A view or a block that is kept is then made again.

"`node`, noting that it holds only while these reads give what they gave."
function assuming(node::Node, reads::Vector)::Node
    isempty(reads) && return node
    other = twin(node) # it may be an argument's own
    other.reads = merged(node.reads, Any[reads...])
    return other
end

const NEVER_HOLDS = Read(Returns(true), Any[], false)

is_stale(reads::Vector{Any})::Bool = any(read -> Tracer.has_changed(read::Tracer.Read), reads)

mutable struct Renewal
    const make::Any
    @atomic latest::Any
end

"`make()`, which is called again whenever what it has made no longer holds. It gives a node."
@inline function renewable(make::F)::Node where {F}
    node = make()::Node
    return isempty(node.reads) ? node : renewed_by(node, make, node)
end

"Another node like `node`, whose owner is `made`, and is to be replaced by `make()`."
function renewed_by(node::Node, @nospecialize(make), @nospecialize(made))::Node
    other = twin(node)
    other.renewal = Renewal(make, made)
    return other
end

current(node::Node)::Node = node.renewal === nothing ? node : latest(node.renewal::Renewal)::Node

@noinline function latest(renewal::Renewal)
    made = @atomic renewal.latest
    is_stale(reads_of(made)) || return made
    fresh = invokelatest(renewal.make)
    @atomic renewal.latest = fresh
    return fresh
end

reads_of(node::Node)::Vector{Any} = node.reads

"Whether this is a `Ref` whose value may change. Dot syntax puts types and functions in others."
is_variable(_)::Bool = false
is_variable(::Base.RefValue{T}) where {T} = !(T <: Type || Base.issingletontype(T))

has_reference(bc::Broadcasted)::Bool = fold(is_variable, (_, each...) -> any(each), bc)

"The reads of the `Ref`s in a dotted expression."
@nospecializeinfer function references(@nospecialize(x), found::Vector{Any} = Any[])::Vector{Any}
    x isa Broadcasted && foreach(k -> references(getfield(x.args, k), found), 1:nfields(x.args))
    x isa Base.RefValue && is_variable(x) && push!(found, Read(getfield, Any[x, :x], x[]))
    return found
end
