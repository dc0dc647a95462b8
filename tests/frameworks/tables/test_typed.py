import pytest

from tests.frameworks.tables.helpers import check_tables


def test_gorm():
    check_tables(
        """
        --- work.go
        package work
        import "gorm.io/gorm"
        type Base struct{ gorm.Model }
        type Category struct{ Base }
        type APIKey struct {
            Base
            Categories []Category `gorm:"many2many:key_categories"`
        }
        type User struct{ ID int }
        type Total struct{ Sum int }
        func (User) TableName() string { return "people" }
        func work(db *gorm.DB, anything any) {
            db.AutoMigrate(&Category{})
            var keys []APIKey
            db.Where("a").Find(&keys)  // tables: reads api_keys
            db.Model(&keys).Association("Categories").Clear()  // tables: writes key_categories
            query := db.Model(&User{})
            query.Update("a", 1)  // tables: writes people
            db.Table("logs").Scan(&Total{})  // tables: reads logs
            db.Raw("SELECT 1 FROM logs").Scan(&Total{})  // tables: reads logs
            db.Save(anything)  // tables: gap
        }
        """,
        "categories api_keys key_categories people logs",
    )


def test_bun():
    check_tables(
        """
        --- work.go
        package work
        import "github.com/uptrace/bun"
        type User struct {
            bun.BaseModel `bun:"table:people,alias:p"`
        }
        type BlogStory struct {
            Author *User `bun:"rel:belongs-to"`
        }
        func work(db *bun.DB) {
            db.NewInsert().Model(&User{})  // tables: writes people
            db.NewSelect().Model(new(BlogStory)).Relation("Author")  // tables: reads blog_stories, reads people
        }
        """,
        "people blog_stories",
    )


@pytest.mark.parametrize(
    ("parent", "lines", "pairs"),
    [("spring-boot", "order_line", "order_line_fans"), ("", "OrderLine", "OrderLine_people")],
)
def test_jpa(parent, lines, pairs):
    check_tables(
        f"""
        --- pom.xml
        <project><parent><artifactId>{parent}</artifactId></parent></project>
        --- Work.java
        import jakarta.persistence.*;
        import org.springframework.data.jpa.repository.*;
        @Entity @Table(name = "people") class User {{}}
        @Entity class Admin extends User {{}}
        @Entity class OrderLine {{ @ManyToMany java.util.Set<User> fans; }}
        interface Lines extends JpaRepository<OrderLine, Long> {{
            void deleteByCode(String code);  // tables: writes {lines}
            @Query("select l from OrderLine l join l.fans f")  // tables: reads {lines}, reads people, reads {pairs}
            OrderLine liked();
        }}
        class Work {{
            void work(Lines lines, EntityManager manager, java.util.List<User> list) {{
                lines.save(null);  // tables: writes {lines}
                manager.persist(new Admin());  // tables: writes people
                list.remove(0);
            }}
        }}
        """,
        f"people {lines} {pairs}",
    )


def test_spring_data_in_kotlin():
    check_tables(
        """
        --- Work.kt
        @Entity @Table(name = "people") class User(val id: Long)
        interface Users : CrudRepository<User, Long>
        fun work(users: Users) {
            users.findAll()  // tables: reads people
        }
        """,
        "people",
    )


def test_mybatis():
    check_tables(
        """
        --- shop/OrderMapper.java
        package shop;
        interface OrderMapper {
            void find();  // tables: reads orders, reads lines
            void close();  // tables: writes orders
        }
        --- mapper/OrderMapper.xml
        <mapper namespace="shop.OrderMapper">
          <sql id="all">select * from orders o join lines l on l.id = o.id</sql>
          <select id="find"><include refid="all"/><where><if test="id">and id = #{id}</if></where></select>
          <update id="close">update orders <set><if test="a">a = #{a},</if></set></update>
        </mapper>
        """,
        "orders lines",
    )


def test_entity_framework():
    check_tables(
        """
        --- Work.cs
        using System.Linq;
        using Microsoft.EntityFrameworkCore;
        class Person { public string Name { get; set; } }
        class Admin : Person {}
        class Post { public Person Author { get; set; } }
        class Blog : DbContext {
            public DbSet<Person> People { get; set; }
            public DbSet<Admin> Admins { get; set; }
            public DbSet<Post> Posts { get; set; }
            protected override void OnModelCreating(ModelBuilder builder) { builder.Entity<Post>().ToTable("entries"); }
        }
        class Work {
            void Run(Blog db, Person person) {
                db.Posts.Include(post => post.Author).ToList();  // tables: reads entries, reads People
                db.Admins.Add(new Admin());  // tables: writes People
                db.Posts.Where(post => true).ExecuteDelete();  // tables: writes entries
                db.Remove(new Post());  // tables: writes entries
                person.Name = "a";  // tables: writes People
                db.SaveChanges();
            }
        }
        """,
        "People entries",
    )


def test_the_annotations_of_a_kotlin_property_make_tables_of_pairs():
    check_tables(
        """
        --- Post.kt
        import jakarta.persistence.*
        @Entity class Post(@Id val id: Long, @ManyToMany val tags: MutableSet<Tag>) {
            @ManyToMany @JoinTable(name = "editors") var editors: List<Tag> = listOf()
            var drafts: List<Tag> = listOf()
        }
        @Entity class Tag(@ManyToMany(mappedBy = "tags") val posts: Set<Post>)
        """,
        "Post Tag Post_Tag editors",
    )


def test_gorm_with_a_function_that_names_its_tables_is_a_gap():
    check_tables(
        """
        --- a.go
        package a
        import "github.com/jinzhu/gorm"
        type Tag struct { gorm.Model }  // tables: gap
        func init() { gorm.DefaultTableNameHandler = prefixed }
        """,
        "",
    )
