# Attributes that are read after every move. The interpreter loads a slot inline, where a property costs it a look-up
# and three calls: a tenth of a move. In return, whatever changes the value must store it.

from fpsgl.core.common cimport Vec3, as_tuple, memcmp

from cpython.float cimport PyFloat_AS_DOUBLE
from cpython.object cimport PyObject
from cpython.ref cimport Py_XDECREF
from cpython.sequence cimport PySequence_Fast_ITEMS
from cpython.type cimport PyType_Modified

cdef extern from "structmember.h":
    """
    #define type_dict(type) (((PyTypeObject*)(type))->tp_dict)
    #define new_member(type, member) PyDescr_NewMember((PyTypeObject*)(type), member)
    #define store_slot(slot, value) Py_XSETREF(*(slot), Py_NewRef(value))
    #if PY_VERSION_HEX >= 0x030E0000
    #define forget_hash(tuple) (((PyTupleObject*)(tuple))->ob_hash = -1)
    #else
    #define forget_hash(tuple) ((void)0)
    #endif
    """
    ctypedef struct PyMemberDef:
        const char* name
        int type
        Py_ssize_t offset
        int flags
        const char* doc

    enum:
        T_OBJECT_EX
        READONLY

    PyObject* type_dict(type owner)
    object new_member(type owner, PyMemberDef* member)
    void store_slot(PyObject** slot, object value)
    void forget_hash(PyObject* value)
    Py_ssize_t Py_REFCNT(PyObject* value)


cdef int add_slot(object example, PyObject** slot, PyMemberDef* member, const char* name) except -1:
    """Makes a field of the example's type a read-only attribute. `member` must last as long as the type."""
    member[0] = PyMemberDef(name, T_OBJECT_EX, <char*>slot - <char*><PyObject*>example, READONLY, NULL)
    (<dict>type_dict(type(example)))[name.decode()] = new_member(type(example), member)
    PyType_Modified(type(example))
    return 0


cdef inline int store_number(PyObject** slot, double number) except -1:
    cdef double held = PyFloat_AS_DOUBLE(<object>slot[0])
    if memcmp(&held, &number, sizeof(double)):
        store_slot(slot, number)
    return 0


cdef inline int store_vector(PyObject** slot, Vec3 vector) except -1:
    """A tuple that nobody else holds is filled again, as zip and enumerate do with theirs."""
    if slot[0] == NULL or Py_REFCNT(slot[0]) != 1:
        store_slot(slot, as_tuple(vector))
        return 0
    cdef PyObject** items = PySequence_Fast_ITEMS(<object>slot[0])
    forget_hash(slot[0])
    store_number(items, vector.x)
    store_number(items + 1, vector.y)
    return store_number(items + 2, vector.z)
