# The table types that users hold.

"One reference to an `ixv_table`."
mutable struct Held
    @atomic pointer::Ptr{Cvoid} # NULL once finalized
    const parts::Node           # stands for its memory, as from `joined`
end

Base.unsafe_convert(::Type{Ptr{Cvoid}}, held::Held) = @atomic held.pointer

release(held::Held)::Nothing =
    EXITING[] ? nothing : Raw.ixv_release(@atomicswap held.pointer = C_NULL)

"Take over the reference in `out`, to a table over the memory of `parts`."
function adopt_table(out::Ref{Ptr{Cvoid}}, parts::Vector{Node})::Held
    place = Device(Raw.ixv_table_device_type(out[]), Raw.ixv_table_device_id(out[]))
    return finalizer(release, Held(out[], foldl(inherit!, parts; init = Node(Nothing, place))))
end

"The table that `call(queue, out)` makes from `parts` on `target`, in memory of its own."
function new_table(call::C, target::Device, parts::Node)::Held where {C}
    made = made_by() do out
        enqueue(queue -> call(queue, out), target, "", parts)
    end
    held = adopt_table(made, Node[])
    settle!(held.parts)
    # The collector needs only a rough size.
    note_allocation(sizeof(Int) * row_count(held) * max(1, column_count(held)))
    poll(target)
    return held
end

device(held::Held)::Device = device(held.parts)
row_count(held::Held)::Int = Raw.ixv_table_row_count(held)
column_count(held::Held)::Int = Raw.ixv_table_column_count(held)
name_of(held::Held)::String = GC.@preserve held unsafe_string(Raw.ixv_table_name(held))
format_of(held::Held)::String = GC.@preserve held unsafe_string(Raw.ixv_table_format(held))
is_struct(held::Held)::Bool = format_of(held) == "+s"

"Call one of the library's functions that give a part of a table."
function part_of(get::F, held::Held, arguments...)::Held where {F}
    out = Ref(C_NULL)
    check(get(held, arguments..., out))
    return adopt_table(out, [held.parts])
end

chunk_of(held::Held, k::Integer)::Held = part_of(Raw.ixv_table_chunk, held, k - 1)
chunks_of(held::Held)::Vector{Held} = [chunk_of(held, k) for k in 1:Raw.ixv_table_chunk_count(held)]

"The children of one chunk as they are stored, with anything at all under its nulls."
children_of(held::Held)::Vector{Held} =
    Held[part_of(Raw.ixv_table_child, held, k - 1) for k in 1:Raw.ixv_table_child_count(held)]

names_of(held::Held)::Vector{Symbol} =
    Symbol[Symbol(name_of(child)) for child in children_of(chunk_of(held, 1))]

"The table on `target`: itself if it is there, else a copy."
function moved(held::Held, target::Union{Device,Nothing})::Held
    source = device(held)
    (target === nothing || target == source) && return held
    upload(queue, out) = Raw.ixv_table_to_device(queue, held, out)
    download(queue, out) = Raw.ixv_table_to_host(queue, held, out)
    source == cpu() && return new_table(upload, target, held.parts)
    return moved(new_table(download, source, held.parts), target)
end

"A [`Table`](@ref) or a [`Column`](@ref)."
abstract type Tabular end

"""
    IxView.Table(columns::NamedTuple; device)
    IxView.Table(table; device)

Named columns of one length on one device, in Arrow's layout. Each is a [`Column`](@ref), a vector
that can be one, or a table. They move to `device`, or else to the GPU if any is there.

It has `size`, `keys` and [`device`](@ref). `table[name]` and `table[position]` give a column, and
`NamedTuple(table)` waits and copies them all to vectors. See also [`filter`](@ref), [`take`](@ref),
[`row`](@ref) and [`to_arrow`](@ref).
"""
struct Table <: Tabular
    held::Held
end

"""
    IxView.Column(vector; device, zone)
    IxView.Column(column; device)

One column in Arrow's layout, on `device` or else where the vector is. Elements are real numbers,
`Bool`s, strings, `Vector{UInt8}`s, `Date`s, `DateTime`s, `Time`s or periods from `Second` to
`Nanosecond`, and may be `missing`. A `BitVector`, and a dense vector of numbers on any device, is
used in place: do not change it while the column is in use. With a `zone`, `DateTime`s are instants
in UTC, and the column has that time zone.

In dot syntax it keeps its type: `column .== "a"`, `column .< Date(2020)`, `ismissing.(column)` and
`in.(column, Ref(set))` are masks.

It has `length`, [`null_count`](@ref) and [`device`](@ref). `collect` waits and copies it to a
vector, and [`ixview`](@ref) gives its values in place.
"""
struct Column <: Tabular
    held::Held
end

tabular(held::Held)::Tabular = is_struct(held) ? Table(held) : Column(held)

device(x::Tabular)::Device = device(x.held)

Base.size(table::Table) = (row_count(table.held), column_count(table.held))
Base.size(table::Table, axis::Integer) = axis <= 2 ? size(table)[axis] : 1
Base.length(column::Column) = row_count(column.held)
Base.keys(table::Table) = names_of(table.held)

function Base.getindex(table::Table, position::Integer)::Tabular
    1 <= position <= size(table, 2) || throw(Core.BoundsError(table, position))
    return tabular(part_of(Raw.ixv_table_column, table.held, position - 1))
end

function Base.getindex(table::Table, name::Symbol)::Tabular
    position = findfirst(==(name), keys(table))
    return position === nothing ? throw(KeyError(name)) : table[position]
end

"How many rows of a column are `missing`, or `nothing` if an imported one does not say."
function null_count(column::Column)::Union{Int,Nothing}
    count = Raw.ixv_table_null_count(column.held)
    return count < 0 ? nothing : count
end

"""
    ixview(column::IxView.Column)

A column of numbers or `Bool`s as a read-only view, with no copy. Dates and times are Arrow's
integers, and keep their unit. The element type has `Missing` for those, and if a row may be
missing. What is computed from one is `missing`. A mask drops it, and a reduction leaves it out.
"""
function ixview(column::Column)
    node = values_node(column.held)
    return View{element_type(node),1,DeviceArray}(node, :checked)
end

function values_node(held::Held)::Node
    out = Ref(C_NULL)
    check(Raw.ixv_table_values(held, out))
    return adopt(out, (held.parts,))
end

mask_node(column::Column)::Node = mask_node(ixview(column))

"""
    IxView.chunks(table)

The chunks of a [`Table`](@ref) or [`Column`](@ref), as a vector of those, with no copy.
"""
chunks(x::T) where {T<:Tabular} = T[T(chunk) for chunk in chunks_of(x.held)]

function Base.summary(io::IO, table::Table)
    print(io, size_text(size(table)), " IxView.Table (", join(keys(table), ", "), ")")
    return print(io, " on ", device(table))
end

function Base.summary(io::IO, column::Column)
    print(io, size_text((length(column),)), " IxView.Column of format ")
    return print(io, repr(format_of(column.held)), " on ", device(column))
end

Base.show(io::IO, x::Tabular) = summary(io, x)

# The library never changes a table, and a copy of the pointer would have no reference.
Base.deepcopy_internal(held::Held, ::IdDict) = held
