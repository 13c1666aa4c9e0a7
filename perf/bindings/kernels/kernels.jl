# Each kernel as a user writes it: plain functions, the block that calls them, and the unchecked
# loop that calls the same ones.

using IxView: @fused, lazy
using LinearAlgebra: dot

@inline function side(q, normal)
    volume, momentum = 1 / q[1], SVector(q[2], q[3])
    pressure = 0.4 * (q[4] - 0.5 * dot(momentum, momentum) * volume)
    velocity = dot(momentum, normal) * volume
    return pressure, velocity, abs(velocity) + sqrt(1.4 * pressure * volume)
end

@inline function rusanov(a, b, normal)
    (pa, va, sa), (pb, vb, sb) = side(a, normal), side(b, normal)
    speed, force = sa > sb ? sa : sb, (pa + pb) * normal
    pushed = SVector(0.0, force[1], force[2], pa * va + pb * vb)
    return 0.5 * (a * (va + speed) + b * (vb - speed) + pushed)
end

flux_block((; left, right, normal, u, r)) = @fused begin
    f = lazy.(rusanov.(u[left], u[right], normal))
    r[left] .-= f
    r[right] .+= f
end

function flux_loop((; left, right, normal, u, r))
    @inbounds for face in eachindex(left)
        i, j = left[face], right[face]
        f = rusanov(u[i], u[j], normal[face])
        r[i] -= f
        r[j] += f
    end
end

@inline function upwind(a, b, wind, normal)
    speed = dot(wind, normal)
    return speed > 0 ? speed * a : speed * b
end

advection_block((; left, right, normal, wind, u, r)) = @fused begin
    f = lazy.(upwind.(u[left], u[right], wind, normal))
    r[left] .-= f
    r[right] .+= f
end

function advection_loop((; left, right, normal, wind, u, r))
    @inbounds for face in eachindex(left)
        i, j = left[face], right[face]
        f = upwind(u[i], u[j], wind[face], normal[face])
        r[i] -= f
        r[j] += f
    end
end

@inline function lennard_jones(a, b, cutoff_squared)
    apart = a - b
    squared = dot(apart, apart)
    squared < cutoff_squared || return zero(apart)
    inverse = 1 / squared
    sixth = inverse^3
    return 48 * sixth * (sixth - 0.5) * inverse * apart
end

pairs_block((; first, second, x, force, cutoff_squared)) = @fused begin
    f = lazy.(lennard_jones.(x[first], x[second], cutoff_squared))
    force[first] .+= f
    force[second] .-= f
end

function pairs_loop((; first, second, x, force, cutoff_squared))
    @inbounds for pair in eachindex(first)
        i, j = first[pair], second[pair]
        f = lennard_jones(x[i], x[j], cutoff_squared)
        force[i] += f
        force[j] -= f
    end
end

"The first particle's position and force stay in registers for all of its pairs."
function pairs_loop_by_particle((; starts, second, x, force, cutoff_squared))
    @inbounds for i in eachindex(x)
        own, total = x[i], zero(eltype(force))
        for pair in starts[i]:(starts[i + 1] - 1)
            j = second[pair]
            f = lennard_jones(own, x[j], cutoff_squared)
            total += f
            force[j] -= f
        end
        force[i] += total
    end
end

@inline cell_of(x) = map(coordinate -> unsafe_trunc(Int32, coordinate), x)

"The nodes around `x`, of a grid that is `width` nodes wide."
@inline function corners(x, width)
    cell, next = cell_of(x), one(width)
    low = cell[2] * width + cell[1] + next
    return SVector(low, low + next, low + width, low + width + next)
end

@inline function cloud_in_cell(x)
    a, b = Tuple(x - cell_of(x))
    return SVector((1 - a) * (1 - b), a * (1 - b), (1 - a) * b, a * b)
end

particles_block((; x, v, charge, dt, width)) = @fused begin
    x .+= dt .* v
    charge[corners.(x, width)] .+= cloud_in_cell.(x)
end

function particles_loop((; x, v, charge, dt, width))
    @inbounds for particle in eachindex(x)
        x[particle] = moved = x[particle] + dt * v[particle]
        nodes, shares = corners(moved, width), cloud_in_cell(moved)
        for k in 1:4
            charge[nodes[k]] += shares[k]
        end
    end
end

hexahedra_block((; cells, K, x, y)) = @fused y[cells] .+= K .* x[cells]

function hexahedra_loop((; cells, K, x, y))
    @inbounds for element in eachindex(cells)
        cell = cells[element]
        product = K[element] * SVector(ntuple(k -> @inbounds(x[cell[k]]), Val(8)))
        for k in 1:8
            y[cell[k]] += product[k]
        end
    end
end
