! Assembles the load vector of a bar's finite elements, whose nodes count from 1. Then it meets a bad mesh.
!
!     gfortran $(pkg-config --variable=fortran_source ixview) assemble.f90 $(pkg-config --libs ixview)
program assemble
  use ixview
  implicit none

  integer(c_int32_t) :: cells(2, 3) = reshape([1, 2, 2, 3, 3, 4], [2, 3])
  real(c_double) :: cell_loads(2, 3) = reshape([1, 1, 2, 2, 4, 4], [2, 3]), load(4) = 0
  type(c_ptr) :: queue, fault

  call check(ixv_queue_create(IXV_CPU, 0, c_null_ptr, queue))
  call check(ixv_queue_set_label(queue, "assemble.f90" // c_null_char))

  call check(scatter_add(load, cells, cell_loads))
  print "(a, *(1x, f0.1))", "load:", load

  cells(2, 3) = 5
  load = 0
  fault = scatter_add(load, cells, cell_loads)
  if (ixv_error_code(fault) /= IXV_FAULT_BOUNDS) error stop "the bad node was not reported"
  print "(a)", ixv_text(ixv_error_message(fault))
  ! The accessors count positions from 0.
  print "(2(a, i0))", "cell ", ixv_error_position(fault) / size(cells, 1) + 1, " has the node ", ixv_error_index(fault)
  print "(a, *(1x, f3.1))", "load without it:", load
  call ixv_release(fault)
  call ixv_release(queue)

contains

  ! total(nodes) = total(nodes) + parts, where repeats accumulate. Gives an error, or a null pointer.
  function scatter_add(total, nodes, parts) result(error)
    real(c_double), intent(inout), target, contiguous :: total(:)
    integer(c_int32_t), intent(in), target, contiguous :: nodes(:, :)
    real(c_double), intent(in), target, contiguous :: parts(:, :)
    type(c_ptr) :: error, s, parent, index, source

    s = ixv_scope_begin(queue)
    parent = ixv_scope_vector(s, c_loc(total), IXV_F64, size(total, kind=c_int64_t))
    ! The library's last axis varies fastest, so shapes are reversed. Strides that are left out are dense.
    index = ixv_scope_wrap(s, IXV_CPU, 0, c_loc(nodes), IXV_I32, 2, reversed(shape(nodes, c_int64_t)), flags=0)
    source = ixv_scope_wrap(s, IXV_CPU, 0, c_loc(parts), IXV_F64, 2, reversed(shape(parts, c_int64_t)), flags=0)
    call ixv_scope_update(s, ixv_scope_view(s, parent, 0, index, IXV_ONE_BASED), IXV_ADD, source, 0)
    error = ixv_scope_end(s)
  end function

  pure function reversed(sizes)
    integer(c_int64_t), intent(in) :: sizes(:)
    integer(c_int64_t) :: reversed(size(sizes))

    reversed = sizes(size(sizes):1:-1)
  end function

  subroutine check(error)
    type(c_ptr), intent(in) :: error

    if (c_associated(error)) error stop ixv_text(ixv_error_message(error))
  end subroutine
end program
