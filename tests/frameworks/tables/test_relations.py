import pytest

from tests.frameworks.tables.helpers import check_relations
from tests.resolve.helpers import build, node, split_files


def test_django():
    check_relations(
        """
        --- shop/models.py
        from django.conf import settings
        from django.contrib.contenttypes.fields import GenericForeignKey
        from django.db import models
        from mptt.fields import TreeForeignKey
        class Owned(models.Model):
            owner = models.ForeignKey(settings.AUTH_USER_MODEL)
            class Meta:
                abstract = True
        class Tag(models.Model):
            parent = TreeForeignKey("self")
        class Order(Owned):
            tags = models.ManyToManyField(Tag)
        class Receipt(models.Model):
            order = models.OneToOneField("shop.Order")
            site = models.ForeignKey("sites.Site")  # relations: gap
            about = GenericForeignKey()  # relations: gap
        class Refund(Receipt): ...  # relations: gap
        """,
        classes="Order>User Order~Tag Tag>Tag Receipt>Order Refund>Receipt",
        tables="""shop_order>auth_user shop_order_tags>shop_order shop_order_tags>shop_tag shop_tag>shop_tag
        shop_receipt>shop_order shop_refund>shop_receipt""",
    )


def test_sqlalchemy_has_its_keys_from_the_columns():
    check_relations(
        """
        --- models.py
        import sqlalchemy as sa
        from sqlalchemy.orm import DeclarativeBase, Mapped, relationship
        from sqlmodel import Field, SQLModel
        class Base(DeclarativeBase): ...
        likes = sa.Table("likes", Base.metadata, sa.Column("u", sa.ForeignKey("users.id")))
        class Owned:
            @declared_attr
            def user_id(cls): return sa.Column(sa.ForeignKey("users.id"))
        class User(Base):
            __tablename__ = "users"
            posts: Mapped[list["Post"]] = relationship()
            liked = relationship("Post", secondary=likes)
            heroes = relationship("Hero", primaryjoin="...")  # relations: gap
        class Post(Owned, Base):
            __tablename__ = "posts"
        class Hero(SQLModel, table=True):
            post_id: int = Field(foreign_key="posts.id")
        def key_to(table):
            return sa.Column(sa.ForeignKey(f"{table}.id"))
        class Note(Base):
            __tablename__ = "notes"
            post_id = key_to("posts")
            other_id = key_to(chosen())  # relations: gap
        """,
        classes="Post>User User~Post Hero>Post Note>Post",
        tables="posts>users likes>users likes>posts hero>posts notes>posts",
    )


def test_prisma():
    graph = check_relations(
        """
        --- schema.prisma
        model User {
          id      Int    @id @map("user_id")
          posts   Post[]
          profile Profile?
          @@map("users")
        }
        model Profile {
          user User @relation(fields: [id], references: [id])
        }
        model Post {
          author User  @relation("by", fields: [authorId], references: [id])
          tags   Tag[]
        }
        model Tag {
          posts Post[]
        }
        --- migrations/1_old/migration.sql
        CREATE TABLE "Tag" (owner int REFERENCES users);
        """,
        tables="Profile>users Post>users Post~Tag Tag~Post _PostToTag>Post _PostToTag>Tag",
    )
    assert [edge.properties["lines"] for edge in graph.edges if edge.source == "Table:profile"] == [[8]]


def test_typeorm():
    check_relations(
        """
        --- all.ts
        import { Entity, JoinColumn, JoinTable, ManyToMany, ManyToOne, OneToMany, OneToOne } from "typeorm"
        abstract class Owned { @ManyToOne(() => User) owner: User }
        @Entity() class User {
          @OneToMany(() => Photo, (photo) => photo.owner) photos: Photo[]
          @OneToOne(() => Profile) @JoinColumn() profile: Profile
        }
        @Entity() class Profile { @OneToOne("User") user: User }
        @Entity() class Photo extends Owned { @ManyToMany(() => Tag) @JoinTable() tags: Tag[] }
        @Entity() class Tag { @ManyToMany(() => Photo) photos: Photo[] }
        """,
        classes="Photo>User User>Profile Photo~Tag",
    )


def test_sequelize():
    check_relations(
        """
        --- all.js
        const { Model } = require("sequelize")
        module.exports = (sequelize, db) => {
          const User = sequelize.define("user", {})
          const Team = sequelize.define("team", {})
          const Seat = sequelize.define("seat", { at: { references: { model: "posts" } } })
          class Post extends Model { static associate(models) { this.belongsTo(models.User) } }
          Post.init({}, { sequelize, tableName: "posts" })
          db.team.hasMany(db.post)
          User.belongsToMany(Team, { through: Seat })
          User.hasOne(db[name])  // relations: gap
        }
        """,
        tables="posts>users posts>teams users~teams seats>users seats>teams seats>posts",
    )


def test_drizzle():
    check_relations(
        """
        --- schema.ts
        import { relations } from "drizzle-orm"
        import { foreignKey, integer, pgTable } from "drizzle-orm/pg-core"
        export const users = pgTable("users", { boss: integer() }, (t) => [foreignKey({ foreignColumns: [t.id] })])
        export const posts = pgTable("posts", { by: integer("by").references(() => users.id).notNull() })
        export const notes = pgTable("notes", {})
        export const ofUsers = relations(users, ({ many }) => ({ posts: many(posts) }))
        export const ofNotes = relations(notes, ({ one }) => ({ post: one(posts, { fields: [notes.postId] }) }))
        """,
        tables="users>users posts>users notes>posts",
    )


def test_jpa_with_the_keys_that_only_its_schema_has():
    check_relations(
        """
        --- All.java
        import jakarta.persistence.*;
        import java.util.*;
        @MappedSuperclass class Owned { @ManyToOne Owner owner; }
        @Entity class Owner {
            @OneToMany(mappedBy = "owner") List<Pet> pets;
            @OneToOne(mappedBy = "owner") Card card;
            @ElementCollection Set<String> phones;
        }
        @Entity class Card { @OneToOne Owner owner; }
        @Entity class Pet extends Owned {
            @OneToMany @JoinColumn(name = "pet_id") Set<Visit> visits;
            @ManyToMany(targetEntity = Vet.class) public Set getVets() { return null; }
        }
        @Entity class Visit { Long vetId; }
        @Entity class Vet { @ManyToMany(mappedBy = "vets") Set<Pet> pets; }
        --- schema.sql
        CREATE TABLE visit (vet_id int, FOREIGN KEY (vet_id) REFERENCES vet (id));
        """,
        classes="Pet>Owner Card>Owner Visit>Pet Pet~Vet Visit>Vet",
    )


def test_gorm_and_bun():
    check_relations(
        """
        --- all.go
        package all
        import ("gorm.io/gorm"; "github.com/uptrace/bun")
        type Address struct{ City string }
        type Company struct{ gorm.Model }
        type Card struct { gorm.Model; UserID uint }
        type Note struct { gorm.Model; Writer uint }
        type User struct {
            gorm.Model
            CompanyID uint
            Company   *Company
            Card      Card
            Notes     []Note `gorm:"foreignKey:Writer"`
            Friends   []User `gorm:"many2many:friends"`
            Home      Address
            Last      Note `gorm:"-"`
        }
        type Book struct {
            bun.BaseModel
            Pages []*Page `bun:"rel:has-many"`
        }
        type Page struct{ bun.BaseModel }
        """,
        classes="User>Company Card>User Note>User User~User Page>Book",
    )


def test_entity_framework():
    check_relations(
        """
        --- All.cs
        using System.Collections.Generic;
        using Microsoft.EntityFrameworkCore;
        class Address { public string City { get; set; } }
        class Blog {
            public IReadOnlyCollection<Post> Posts => null;
            public Header Header { get; set; }
            public Logo Logo { get; set; }
            public Address Address { get; set; }
        }
        class Header { public int Id { get; set; } public int BlogId { get; set; } public Blog Blog { get; set; } }
        class Logo { public int Id { get; set; } public Artist By { get; set; } }
        class Artist : Microsoft.AspNetCore.Identity.IdentityUser {}
        class Post { public int Id { get; set; } public List<Tag> Tags { get; set; } }
        class Tag { public int Id { get; set; } public List<Post> Posts { get; set; } }
        class Store : DbContext {
            public DbSet<Blog> Blogs { get; set; }
            protected override void OnModelCreating(ModelBuilder builder) {
                builder.Entity<Blog>().HasOne(blog => blog.Logo).WithOne().HasForeignKey<Logo>("BlogId");
                builder.Entity<Tag>().HasOne<Blog>().WithMany();
            }
        }
        """,
        classes="Post>Blog Header>Blog Logo>Blog Logo>Artist Tag>Blog Post~Tag Tag~Post",
    )


def test_active_record():
    check_relations(
        """
        --- app/models/all.rb
        module Owned
          included do
            belongs_to :owner, class_name: "User"
          end
        end
        class User < ApplicationRecord
          has_many :posts
          has_many :notes, through: :posts
        end
        class Post < ApplicationRecord
          include Owned
          has_many :taggings
          has_many :labels, through: :taggings
          has_many :notes, as: :subject
        end
        class Tagging < ApplicationRecord
          belongs_to :label, class_name: "Tag"
        end
        class Tag < ApplicationRecord
        end
        class Note < ApplicationRecord
          belongs_to :subject, polymorphic: true  # relations: gap
        end
        class PostSerializer
          has_many :tags
        end
        """,
        classes="Post>User Tagging>Post Tagging>Tag Post~Tag Note>Post",
    )


def test_eloquent():
    check_relations(
        r"""
        --- app/All.php
        <?php
        use Illuminate\Database\Eloquent\Model;
        trait Owned { public function owner() { return $this->belongsTo('App\User'); } }
        class User extends Model {
            public function boss() { return $this->belongsTo(self::class); }
            public function phone() { return $this->hasOne(Phone::class); }
        }
        class Phone extends Model {}
        class Post extends Model {
            use Owned;
            public function fans() { return $this->belongsToMany(User::class); }
            public function phones() { return $this->hasManyThrough(Phone::class, User::class); }
            public function about() { return $this->morphTo(); }  // relations: gap
        }
        """,
        classes="User>User Phone>User Post>User",
    )


def test_the_keys_of_sql_follow_its_migrations():
    check_relations(
        """
        --- migrations/1.sql
        CREATE TABLE people (id int);
        CREATE TABLE gone (id int);
        CREATE TABLE posts (
          price numeric(4, 2), author int REFERENCES people (id), old int REFERENCES gone, tag int, blog int,
          CONSTRAINT to_tag FOREIGN KEY (tag) REFERENCES tags (id)
        );
        CREATE TABLE tags (post int REFERENCES posts, owner int REFERENCES people);
        CREATE TABLE notes (by int REFERENCES auth.accounts);  # relations: gap
        CREATE TABLE copy (LIKE posts);  # relations: gap
        --- migrations/2.sql
        ALTER TABLE people RENAME TO users;
        DROP TABLE gone;
        ALTER TABLE posts DROP CONSTRAINT to_tag, ADD FOREIGN KEY (blog) REFERENCES public."posts";
        ALTER TABLE tags DROP COLUMN post;
        ALTER TABLE tags DROP CONSTRAINT tags_owner_fkey;
        --- work.py
        cursor.execute("SELECT * FROM elsewhere")  # relations: gap
        """,
        tables="posts>users posts>posts",
    )


@pytest.mark.parametrize(
    "text",
    [
        """
        --- db/schema.rb
        create_table "posts" do |t|
          t.string "title"
          t.references :user, foreign_key: true
          t.integer "blog_id"
          t.timestamps
          t.index ["title"]
        end
        add_foreign_key "posts", "blogs"
        """,
        """
        --- database/migrations/1_posts.php
        <?php
        Schema::create('posts', function (Blueprint $table) {
            $table->id();
            $table->string('name')->unique();
            $table->foreignIdFor(User::class, 'by')->constrained();
            $table->foreignId('blog_id')->constrained();
            $table->dropForeign(['blog_id']);
            $table->foreign('blog_id')->references('id')->on('blogs');
            $table->timestamps();
        });
        Schema::table('posts', function (Blueprint $table) {
            $table->renameColumn('name', 'title');
            $table->renameColumn('by', 'user_id');
        });
        """,
        """
        --- migrations/1_posts.js
        exports.up = (knex) => knex.schema.createTable("posts", (table) => {
          table.increments()
          table.string("title")
          table.string("old").references("olds.id")
          table.integer("user_id").references("users.id")
          table.integer("blog_id").references("id").inTable("blogs")
          table.timestamps(true, true)
        })
        --- migrations/2_posts.js
        exports.up = (knex) => knex.schema.alterTable("posts", (table) => table.dropColumn("old"))
        exports.down = (knex) => knex.schema.alterTable("posts", (table) => table.string("old"))
        """,
        """
        --- migrations/1_posts.js
        module.exports = { async up(queryInterface) {
          const times = { created_at: {}, updated_at: {} }
          await queryInterface.createTable("posts", {
            id: {}, name: {}, user_id: { references: { model: "users" } }, ...times
          })
          await queryInterface.addColumn("posts", "blog_id", { references: { model: { tableName: "blogs" } } })
          await queryInterface.renameColumn("posts", "name", "title")
        } }
        """,
        """
        --- alembic/versions/a1_posts.py
        def times():
            return sa.Column("created_at"), sa.Column("updated_at")
        def upgrade():
            op.create_table(
                "posts", sa.Column("id"), sa.Column("title"), sa.Column("user_id", sa.ForeignKey("users.id")),
                sa.Column("blog_id"), sa.ForeignKeyConstraint(["blog_id"], ["blogs.id"]), *times(),
            )
        """,
        """
        --- schema.sql
        CREATE TABLE `posts` (
          `id` int, title varchar(9) DEFAULT 'a, b', user_id int REFERENCES users, old int, created_at date,
          PRIMARY KEY (id), KEY by_title (title(4)), UNIQUE KEY (title)
        ) ENGINE=InnoDB;
        --- keys.sql
        ALTER TABLE posts CHANGE old updated_at date, ADD COLUMN blog_id int REFERENCES blogs, ADD INDEX (blog_id);
        """,
    ],
    ids=["rails", "laravel", "knex", "sequelize", "alembic", "sql"],
)
def test_the_columns_and_keys_of_a_schema(text):
    graph = build(split_files(text) | {"init.sql": "CREATE TABLE users (id int); CREATE TABLE blogs (id int);"})
    [posts] = [each.properties for each in graph.nodes if each.id == "Table:posts"]
    assert sorted(posts["columns"]) == ["blog_id", "created_at", "id", "title", "updated_at", "user_id"]
    assert {edge.target for edge in graph.edges if edge.label == "RELATES_TO"} == {"Table:users", "Table:blogs"}


@pytest.mark.parametrize(
    ("text", "tables"),
    [
        (
            """
            --- shop/models.py
            from django.db import models
            class Node(models.Model):
                parent = models.ForeignKey("self")
                objects = models.Manager()
            """,
            {"shop_node"},
        ),
        (
            """
            --- shop/models.py
            from django.db import models
            class Profile(models.Model):
                user = models.OneToOneField("auth.User")
            """,
            {"auth_user", "shop_profile"},
        ),
        (
            """
            --- node.rb
            class Node < ApplicationRecord
              has_many :children, class_name: "Node"
              belongs_to :subject, polymorphic: true
            end
            """,
            {"nodes", "*"},
        ),
        (
            """
            --- models.py
            from sqlalchemy.orm import DeclarativeBase, relationship
            class Nested:
                @declared_attr
                def parent(cls): return relationship("Node")
            class Node(Nested, DeclarativeBase):
                __tablename__ = "nodes"
            """,
            {"nodes"},
        ),
        ("--- Node.java\n@Entity class Node { @ManyToOne Node parent; }", {"Node"}),
        ("--- node.rb\nclass Node < ApplicationRecord\n  scope :old, -> { all }\nend", set()),
    ],
    ids=["to itself", "from a library's model", "polymorphic", "of a mixin", "jpa", "scope"],
)
def test_each_relation_that_is_loaded_lazily_is_a_gap_and_no_scope_is(text, tables):
    assert {name for gap in build(text).gaps if gap.cause == "lazy_load" for name in gap.names} == tables


def test_declarations_that_lack_their_arguments_make_no_relation():
    graph = build(
        """
        --- migrations/a.py
        import sqlalchemy as sa
        op.create_table("t", sa.Column(), sa.Column([]), sa.ForeignKeyConstraint([], []), *more)
        op.create_foreign_key()
        --- shop/models.py
        from django.db import migrations, models
        import sqlalchemy as sa
        class A(models.Model):
            b, c = 1, 2
            d = models.ForeignKey()
            e = models.ManyToManyField("")
        class B(sa.orm.DeclarativeBase):
            __tablename__ = "b"
            c = sa.orm.relationship(secondary=None, backref=backref())
            d = sa.Column(sa.ForeignKey(), sa.ForeignKeyConstraint([], []))
        migrations.CreateModel()
        --- migrations/a.js
        import mongoose from "mongoose"
        import { foreignKey, pgTable } from "drizzle-orm/pg-core"
        export const t = pgTable("u", { a: text().references() }, () => [foreignKey()])
        mongoose.model("", mongoose.Schema()), mongoose.model("M", null), sequelize.define("s", null).hasMany()
        queryInterface.addColumn("t"), queryInterface.renameColumn("t"), queryInterface.createTable("v", null)
        knex.schema.table("t", (t) => { t.foreign().references(); t.dropForeign([]); t.renameColumn("a") })
        --- a.rb
        class C < ApplicationRecord
          has_many
          has_many :loops, through: :loops
        end
        add_foreign_key "t"
        --- a.php
        <?php class D extends Illuminate\\Database\\Eloquent\\Model { function e() { return $this->belongsToMany(); } }
        --- a.sql
        CREATE TABLE w (, FOREIGN KEY (), a int REFERENCES); ALTER TABLE w; ALTER TABLE w ADD; CREATE TABLE x (a (
        """
    )
    assert not [edge for edge in graph.edges if edge.properties.get("is_many_to_many")]
    assert not [edge for edge in graph.edges if edge.label == "RELATES_TO" and edge.source.startswith("Class")]


def test_a_migration_of_entity_framework_gives_no_columns():
    graph = build(
        """
        --- Migrations/1_First.cs
        class First { void Up(MigrationBuilder migrationBuilder) {
            migrationBuilder.CreateTable(name: "Users", constraints: table => table.PrimaryKey("PK_Users"));
        } }
        """
    )
    assert "columns" not in node(graph, "Users")


def _open_ends(graph):
    return [gap.names for gap in graph.gaps if "RELATES_TO" in gap.hides]


@pytest.mark.parametrize(
    "target",
    [
        "conf.OWNER",
        "OWNER",
        "LOCAL",
        "settings.TEAM_MODEL",
        'getattr(settings, "TEAM_MODEL", "shop.Team")',
        "Team if settings.TEAMS else Club",
        "either()",
        "configured()",
        "apps.get_model(settings.TEAM_MODEL)",
    ],
)
def test_a_key_whose_target_a_run_chooses_may_lead_to_any_model(target):
    graph = check_relations(
        f"""
        --- shop/conf.py
        from django.conf import settings
        if settings.TEAMS:
            OWNER = "shop.Team"
        else:
            OWNER = settings.AUTH_USER_MODEL
        --- shop/models.py
        from django.apps import apps
        from django.conf import settings
        from django.db import models
        from shop import conf
        from shop.conf import OWNER
        class Team(models.Model): ...
        class Club(models.Model): ...
        LOCAL = Team
        if settings.CLUBS:
            LOCAL = Club
        def either():
            if settings.TEAMS:
                return Team
            return Club
        def configured():
            return settings.TEAM_MODEL
        class Order(models.Model):
            owner = models.ForeignKey({target})  # relations: gap
        """,
        classes="",
    )
    assert _open_ends(graph) == [("*", "Order", "shop_order")]


def test_a_field_that_each_branch_declares_leaves_a_gap():
    check_relations(
        """
        --- shop/models.py
        from django.db import models
        class Team(models.Model): ...
        class Order(models.Model):
            if TEAMS:
                owner = models.ForeignKey(Team)
            else:
                owner = models.ForeignKey("auth.User")  # relations: gap
        """,
        classes="Order>Team",
    )


def test_a_key_whose_target_is_certain_is_followed_through_constants_and_functions():
    check_relations(
        """
        --- shop/models.py
        from django.conf import settings
        from django.db import models
        AUTH_USER_MODEL = getattr(settings, "AUTH_USER_MODEL", "auth.User")
        USER = getattr(settings, "AUTH_USER_MODEL", "auth.User")
        TEAM = "shop.Team"
        class Team(models.Model):
            owner = models.ForeignKey(AUTH_USER_MODEL)
        def team_model():
            return "shop.Team"
        def team_key():
            return models.ForeignKey(Team)
        def key_to(model):
            return models.ForeignKey(model)  # relations: gap
        class Order(models.Model):
            owner = models.ForeignKey(USER)
            team = models.ForeignKey(TEAM)
        class Bill(models.Model):
            team = models.ForeignKey(team_model())
        class Note(models.Model):
            team = team_key()
            bill = key_to(Bill)
        """,
        classes="Team>User Order>User Order>Team Bill>Team Note>Team",
    )


@pytest.mark.parametrize(
    "text",
    [
        """
        --- Post.php
        <?php
        class User extends Illuminate\\Database\\Eloquent\\Model {}
        class Post extends Illuminate\\Database\\Eloquent\\Model {
            public static $owner = User::class;
            function a() { return $this->belongsTo(config('auth.model')); }  // relations: gap
            function b() { return $this->belongsTo(Teams::userModel()); }  // relations: gap
            function c() { return $this->belongsTo(static::$owner); }  // relations: gap
        }
        """,
        """
        --- post.rb
        class Post < ApplicationRecord
          belongs_to :owner, class_name: Blog.owner_class  # relations: gap
        end
        """,
        """
        --- all.js
        module.exports = (sequelize, hasTeams) => {
          const User = sequelize.define("user", {}), Team = sequelize.define("team", {})
          const Post = sequelize.define("post", {})
          const Owner = hasTeams ? Team : User
          Post.belongsTo(Owner)  // relations: gap
        }
        """,
    ],
)
def test_other_libraries_leave_a_chosen_target_open_too(text):
    assert all("*" in names for names in _open_ends(check_relations(text, tables="")))


def test_an_eloquent_pivot_class_holds_a_key_to_each_end():
    graph = check_relations(
        r"""
        --- app/All.php
        <?php
        use Illuminate\Database\Eloquent\Model;
        use Illuminate\Database\Eloquent\Relations\Pivot;
        trait Liked { public function likers() { return $this->belongsToMany(User::class, Like::class); } }
        class Like extends Model {}
        class Membership extends Pivot {}
        class User extends Model {}
        class Post extends Model { use Liked; }
        class Team extends Model {
            public function users() {
                return $this->belongsToMany(User::class, null)->withTimestamps()->using(Membership::class);
            }
        }
        """,
        classes="Post~User Like>Post Like>User Team~User Membership>Team Membership>User",
        tables="likes>posts likes>users team_user>teams team_user>users",
    )
    assert "Table:membership" not in {each.id for each in graph.nodes}
