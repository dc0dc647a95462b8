"""Outside types through which a project's own flow: Lombok's builders and Spring Data's repositories."""

from __future__ import annotations

from codewitness.resolve.library import Library
from codewitness.resolve.values import Instance, Signature, Value

_BUILDER = "lombok.Builder"
_REPOSITORIES = Library(
    """
    DATA.repository.CrudRepository<T>:
        findAll findAllById saveAll: () -> java.lang.Iterable<T>
    DATA.repository.ListCrudRepository<T>, JPA<T>, MONGO<T>:
        findAll findAllById saveAll: () -> java.util.List<T>
    DATA.repository.CrudRepository<T>, DATA.repository.ListCrudRepository<T>, JPA<T>, MONGO<T>:
        findById: () -> java.util.Optional<T>
        save: () -> T
    JPA<T>:
        saveAndFlush getReferenceById getById getOne: () -> T
    """.replace("JPA", "DATA.jpa.repository.JpaRepository")
    .replace("MONGO", "DATA.mongodb.repository.MongoRepository")
    .replace("DATA", "org.springframework.data")
)


def builder_of(built: Instance) -> Instance:
    """The class that Lombok writes has no name here, so that its calls make no edges."""
    return Instance("", (Instance(_BUILDER), built))


def library_result(receiver: Instance, method: str, arguments: int) -> Value | None:
    """What a method of one of these types gives. `findAll` with an argument may give a page instead."""
    if receiver.arguments[:1] == (Instance(_BUILDER),):
        return receiver.arguments[1] if method == "build" else receiver if arguments else None
    found = None if method == "findAll" and arguments else _REPOSITORIES.member(receiver, method)
    return found.result if isinstance(found, Signature) else None
