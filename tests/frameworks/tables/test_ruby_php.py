from tests.frameworks.tables.helpers import check_tables


def test_active_record():
    check_tables(
        """
        --- app/models/all.rb
        class ApplicationRecord < ActiveRecord::Base
        end
        module Blog
          def self.table_name_prefix
            "blog_"
          end
          class Entry < ApplicationRecord
          end
        end
        class Person < ApplicationRecord
          has_many :entries, class_name: "Blog::Entry"
          has_and_belongs_to_many :clubs
          scope :adult, -> { where(age: 18) }  # tables: reads people
          def leave
            entries.destroy_all  # tables: writes blog_entries
            update!(gone: true)  # tables: writes people
          end
        end
        class Admin < Person
        end
        class Club < ApplicationRecord
          self.table_name = "groups"
        end
        --- app/work.rb
        class Work
          def load
            @club = Club.find(1)  # tables: reads groups
          end
          def change(anything)
            @club.save  # tables: writes groups
            Admin.adult.where(a: 1).delete_all  # tables: writes people
            Club.find_each do |club|  # tables: reads groups
              club.destroy  # tables: writes groups
            end
            anything.save!  # tables: gap
            anything.first
          end
        end
        """,
        "blog_entries people groups groups_people",
    )


def test_eloquent():
    check_tables(
        r"""
        --- app/Work.php
        <?php
        use Illuminate\Database\Eloquent\Model;
        abstract class Entity extends Model {}
        class Role extends Entity { protected $table = 'ranks'; }
        class TeamMember extends Entity {
            public function roles() { return $this->belongsToMany(Role::class); }
            public function scopeActive($query) {}
        }
        function work(TeamMember $member) {
            TeamMember::active()->whereName('a')->first();  // tables: reads team_members
            $member->roles()->attach(1);  // tables: writes role_team_member
            Role::where('a', 1)->update([]);  // tables: writes ranks
            DB::table('jobs as j')->insert([]);  // tables: writes jobs
        }
        """,
        "ranks team_members role_team_member jobs",
    )
