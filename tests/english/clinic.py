"""Two Spring services under a parent build, a web client whose tests are Jest's, and a little C# and Python."""

TREE = """
--- pom.xml
<project><artifactId>clinic</artifactId><modules><module>clinic-pets</module></modules></project>
--- clinic-pets/pom.xml
<project><artifactId>clinic-pets</artifactId></project>
--- clinic-pets/Dockerfile
FROM eclipse-temurin
--- clinic-pets/src/main/java/pets/Pet.java
package pets;
import jakarta.persistence.*;
@Entity @Table(name = "pets")
public class Pet extends Named {
    @Min(0) private int age;
}
--- clinic-pets/src/main/java/pets/Named.java
package pets;
public abstract class Named {
    private String title;
}
--- clinic-pets/src/main/java/pets/Kennel.java
package pets;
import java.util.List;
public interface Kennel {
    List<Pet> occupants();
    void sweepOut();
}
--- clinic-pets/src/main/java/pets/KennelService.java
package pets;
import java.util.List;
public class KennelService implements Kennel {
    public List<Pet> occupants() { return List.of(); }
    public void sweepOut() {}
    @Transactional public int freeBeds() { throw new Error("No beds left"); }
}
--- clinic-pets/src/main/java/pets/PetController.java
package pets;
import java.util.List;
import org.springframework.web.bind.annotation.*;
@RestController
public class PetController {
    private final Kennel kennel;
    private final KennelService beds;
    PetController(Kennel kennel, KennelService beds) { this.kennel = kennel; this.beds = beds; }
    @GetMapping("/api/pets")
    public List<Pet> listPets() { return kennel.occupants(); }
    @PostMapping("/api/pets")
    public int admitPet() { return beds.freeBeds(); }
}
--- clinic-api-gateway/pom.xml
<project><artifactId>clinic-api-gateway</artifactId></project>
--- clinic-api-gateway/Dockerfile
FROM eclipse-temurin
--- clinic-api-gateway/src/main/java/front/HealthController.java
package front;
import org.springframework.web.bind.annotation.*;
@RestController @Secured("staff")
public class HealthController {
    @GetMapping("/api/health")
    public String isUp() { return "up"; }
}
--- tills/Till.cs
public static class Money { public static int Doubled(this int cents) => cents * 2; }
public record Receipt(int Cents);
public class Till {
    public int Ring(int cents) => cents.Doubled();
    public int Float { get; set; }
    public int Takings => Float + 1;
    public Receipt Print() => new Receipt(1);
    public void Refund(Receipt receipt) {}
}
--- tills/Tests/TillTests.cs
using Xunit;
public class TillTests { [Fact] public void Balances() {} void Arrange() {} }
--- tools/shapes.py
from abc import ABC, abstractmethod
class Shape(ABC): ...
class Solid:
    @abstractmethod
    def volume(self): ...
class Cube(Solid):
    def volume(self): ...
def grow(cube: Cube): ...
def mint(size: int) -> Cube: ...
--- tools/limits.py
class Limits:
    MOST_PETS = 9
def is_full(app):
    try:
        app.db.session.commit()
    except Exception:
        return app.config["MOST_PETS"]
PLUGINS = ["sizes.Plugin"]
--- tools/sizes.py
from enum import Enum
class Size(Enum): ...
class Plugin: ...
def measure_up(): ...
def fit(size=measure_up()): ...
--- tools/migrate_pets.py
--- tools/migrations/__init__.py
--- tools/migrations/0001_first.py
--- web/src/board/page.tsx
export abstract class Widget {}
--- web/package.json
{"name": "web", "dependencies": {"zod": "3.1.0"}}
--- web/src/services/billing.ts
import { z } from "zod";
import { RATES } from "../fee.mapper";
export class BillSchema { shape = z.number().max(RATES.daily); }
export class MonthlyInvoiceView {}
export class DueSchema {} // TODO: late fees
--- web/dist/fee.mapper.js
export function userName() { return ""; }
--- web/src/fee.mapper.ts
export const RATES = { daily: 2 };
export function toFee(days: number) { return days * RATES.daily; }
export function toRefund() { return 0; }
export function useFee() { return toRefund(); }
export function userName() { return ""; }
--- web/__tests__/helpers.ts
--- web/src/fee.mapper.test.ts
import { toFee } from "./fee.mapper";
test("a fee", () => { toFee(1); });
"""
