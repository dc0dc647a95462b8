from tests.frameworks.tables.helpers import check_relations, check_tables
from tests.resolve.helpers import node


def test_prisma():
    check_tables(
        """
        --- prisma/schema.prisma
        model BlogPost {
          tags   Tag[]
          author User @relation(fields: [authorId], references: [id])
          @@map("posts")
        }
        // model Old {
        // }
        model Tag {
          posts BlogPost[]
        }
        model User {
          posts BlogPost[]
        }
        --- work.ts
        class Mailer { user = { create() {} } }
        function work(db, mailer: Mailer) {
          db.blogPost.findMany({ include: { author: true } })  // tables: reads posts, reads User
          db.blogPost.update({ data: { tags: { connect: [] } } })  // tables: writes posts, writes _BlogPostToTag
          db.cache.delete(1)
          mailer.user.create()
        }
        """,
        "posts Tag User _BlogPostToTag",
    )


def test_typeorm():
    check_tables(
        """
        --- work.ts
        import { Entity, EntityManager, EntitySchema, JoinTable, ManyToMany, Repository } from "typeorm"
        @Entity({ name: "people" }) class User {}
        @Entity() class PhotoAlbum { @ManyToMany(() => User) @JoinTable() fans: User[] }
        function work(albums: Repository<PhotoAlbum>, manager: EntityManager, list: User[]) {
          albums.save({})  // tables: writes photo_album
          albums.find({relations: ["fans"]})  // tables: reads photo_album, reads people, reads photo_album_fans_people
          manager.remove(list)  // tables: writes people
          manager.createQueryBuilder().delete().from(User)  // tables: writes people
          manager.getRepository(new EntitySchema({ name: "LogLine" })).clear()  // tables: writes log_line
          list.find(() => true)
        }
        """,
        "log_line people photo_album photo_album_fans_people",
    )


def test_sequelize():
    check_tables(
        """
        --- models/all.js
        const { Model } = require("sequelize")
        module.exports = (sequelize) => {
          const Person = sequelize.define("person", {})
          sequelize.define("Staff", {}, { freezeTableName: true })
          class LineItem extends Model {}
          LineItem.init({}, { sequelize, underscored: true })
          Person.belongsToMany(LineItem, { through: "Wishes" })
        }
        --- work.js
        function work(db) {
          db.Person.findAll({ include: [{ model: db.LineItem }] })  // tables: reads people, reads line_items
          db.Staff.destroy()  // tables: writes Staff
          Object.create(null)
        }
        """,
        "people Staff line_items Wishes",
    )


def test_drizzle():
    check_tables(
        """
        --- schema.ts
        import { pgTable, pgTableCreator } from "drizzle-orm/pg-core"
        const createTable = pgTableCreator((name) => `app_${name}`)
        export const users = pgTable("people", {})
        export const posts = createTable("post", {})
        --- work.ts
        import { posts, users } from "./schema"
        function work(db, seen: Set<string>) {
          db.select().from(users).leftJoin(posts, 1)  // tables: reads people, reads app_post
          db.query.users.findMany()  // tables: reads people
          db.delete(posts)  // tables: writes app_post
          seen.delete("posts")
        }
        """,
        "people app_post",
    )


def test_mongoose():
    text = """
        --- models.js
        const mongoose = require("mongoose")
        const line = new mongoose.Schema({ item: { type: mongoose.Schema.Types.ObjectId, ref: "StockItem" } })
        const order = new mongoose.Schema({ lines: [line], buyer: { ref: "Person" } }, { timestamps: true })
        exports.Order = mongoose.models.Order || mongoose.model("Order", order)
        exports.Person = mongoose.model("Person", mongoose.Schema({}, { collection: "buyers" }))
        mongoose.model("StockItem", new mongoose.Schema({}))
        --- work.js
        const { Order, Person } = require("./models")
        /** @returns {Promise<Person>} */
        const first = async () => Person.findOne({})  // tables: reads buyers
        async function work(anything, list) {
          const person = await first()
          person.remove()  // tables: writes buyers
          const order = await Order.findOne({}).populate("buyer")  // tables: reads orders, reads buyers
          order.save()  // tables: writes orders
          new Person({}).save()  // tables: writes buyers
          require("mongoose").model("StockItem").deleteMany({})  // tables: writes stockitems
          anything.save()  // tables: gap
          list.find(() => true)
        }
        --- nest.ts
        import { MongooseModule, Prop, Schema, SchemaFactory } from "@nestjs/mongoose"
        import { Model } from "mongoose"
        @Schema() class Collar {}
        @Schema() class Cat { @Prop({ ref: "Person" }) owner: string; @Prop([{ ref: Cat.name }]) kittens: Cat[] }
        MongooseModule.forFeature([{ name: Cat.name, schema: SchemaFactory.createForClass(Cat) }])
        function feed(cats: Model<Cat>) { cats.updateMany({}) }  // tables: writes cats
        """
    graph = check_tables(text, "orders buyers stockitems cats")
    assert node(graph, "orders")["columns"] == ["_id", "lines", "buyer", "createdAt", "updatedAt"]
    check_relations(text, tables="orders>stockitems orders>buyers cats>buyers cats>cats")


def test_knex():
    check_tables(
        """
        --- work.js
        const db = require("knex")({})
        function work(bytes) {
          db("people").where({}).join("pets", "a", "b")  // tables: reads people, reads pets
          db("people").where({}).del()  // tables: writes people
          db.insert({}).into("pets")  // tables: writes pets
          Buffer.from("people")
        }
        """,
        "people pets",
    )


def test_sequelize_names_a_table_of_pairs_between_models_that_were_not_traced():
    check_tables(
        """
        --- a.js
        module.exports = (db) => db.role.belongsToMany(db.user, { through: "grants" });
        """,
        "grants",
    )
